package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.ForkedJvm;
import io.awp.testing.Pools;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.slf4j.LoggerFactory;

/** Pinning loads JNA and SLF4J, once in each JVM, so each case has a JVM of its own. */
@EnabledOnOs(OS.LINUX)
class PinningLibrariesTest {

    @Test
    void aFailureNamesItsRootCauseEveryTime() throws Exception {
        String output = ForkedJvm.of(WithoutLogging.class)
                .flags("--limit-modules", "java.base")
                .run();

        assertThat(output.lines().filter(line -> line.startsWith("refused: ")))
                .hasSize(2)
                .allSatisfy(
                        line -> assertThat(line).contains("java.util.logging").doesNotContain("native-access"));
    }

    /** JNA and AssertJ need the module java.logging, which a small runtime image may lack. */
    static final class WithoutLogging {
        public static void main(String[] args) {
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    pin();
                } catch (IllegalStateException e) {
                    System.out.println("refused: " + e.getMessage());
                }
            }
        }
    }

    @Test
    void pinningSetsNoPropertyOfSlf4jAndItsNoticeStillShows() throws Exception {
        assertThat(ForkedJvm.of(PinsThenLogs.class).run()).containsOnlyOnce("No SLF4J providers were found");
    }

    static final class PinsThenLogs {
        public static void main(String[] args) {
            List<String> written = new CopyOnWriteArrayList<>();
            Properties watched = new Properties() {
                private static final long serialVersionUID = 1;

                @Override
                public synchronized Object put(Object name, Object value) {
                    written.add(name.toString());
                    return super.put(name, value);
                }
            };
            watched.putAll(System.getProperties());
            System.setProperties(watched);
            written.clear();

            pin();
            LoggerFactory.getLogger("application").info("the application's first line");

            // JNA notes in properties of its own that it has loaded.
            assertThat(written).allMatch(name -> name.startsWith("jna") || name.startsWith("jnidispatch"));
        }
    }

    private static void pin() {
        Pools.tiny(frame -> {}).pinAutomatically().start().close();
    }
}
