package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test has a JVM of its own, since Flight Recorder cannot be unloaded. */
class FlightRecorderTest {
    @Test
    @Tag("large")
    void incidentsAreReadBackFromARecording(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("awp.jfr");
        ForkedJvm.of(Recorded.class).run(file.toString());
        List<RecordedEvent> events = RecordingFile.readAllEvents(file);

        RecordedEvent stall = first(events, "io.awp.Stall", "md");
        assertThat(stall.getInt("shard")).isOne();
        assertThat(stall.getInt("worker")).isOne();
        assertThat(stall.getString("key")).contains("BTCUSDT");
        assertThat(stall.getString("call")).contains("Snag.hold");
        assertThat(stall.getDuration("lasted")).isBetween(Stalls.THRESHOLD, PATIENCE);

        assertThat(first(events, "io.awp.Restart", "md").getInt("worker")).isOne();

        RecordedEvent wait = first(events, "io.awp.Backpressure", "md");
        assertThat(wait.getInt("shard")).isOne();
        assertThat(wait.getDuration()).isBetween(Duration.ofMillis(1), PATIENCE);
        assertThat(wait.getStackTrace().getFrames())
                .anyMatch(frame -> frame.getMethod().getName().equals("submitIds"));

        RecordedEvent clean = first(events, "io.awp.Shutdown", "md");
        assertThat(clean.getBoolean("clean")).isTrue();
        assertThat(clean.getLong("submitted")).isEqualTo(200);
        assertThat(clean.getLong("unprocessed")).isZero();

        assertThat(first(events, "io.awp.ShardFailure", "orders").getString("cause"))
                .isEqualTo("java.io.IOException");
        RecordedEvent unclean = first(events, "io.awp.Shutdown", "orders");
        assertThat(unclean.getBoolean("clean")).isFalse();
        assertThat(unclean.getLong("unprocessed")).isEqualTo(3);
    }

    @Test
    void aPoolNeedsNeitherFlightRecorderNorMicrometer() throws Exception {
        assertThat(ForkedJvm.of(Trimmed.class)
                        .flags("--limit-modules", "java.base,jdk.unsupported")
                        .run())
                .isEmpty();
    }

    private static RecordedEvent first(List<RecordedEvent> events, String name, String pool) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals(name) && pool.equals(event.getString("pool")))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + name + " of " + pool + " in " + events));
    }

    static final class Recorded {
        public static void main(String[] args) throws IOException {
            try (var recording = new Recording()) {
                recording.start();
                Incidents.run();
                recording.dump(Path.of(args[0]));
            }
        }
    }

    static final class Trimmed {
        public static void main(String[] args) throws Exception {
            assertThat(ModuleLayer.boot().findModule("jdk.jfr")).isEmpty();
            List<URL> urls = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                if (!entry.isEmpty() && !entry.contains("micrometer-")) {
                    urls.add(Path.of(entry).toUri().toURL());
                }
            }
            try (var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
                assertThatThrownBy(() -> loader.loadClass("io.micrometer.core.instrument.Meter"))
                        .isInstanceOf(ClassNotFoundException.class);
                loader.loadClass(Incidents.class.getName()).getMethod("run").invoke(null);
            }
        }
    }

    /** Causes each kind of event. */
    public static final class Incidents {
        private Incidents() {}

        public static void run() {
            var snag = new Snag(frame -> {}, 0);
            try (WorkerPool pool = Stalls.watched(snag, event -> {})
                            .name("md")
                            .workers(2)
                            .router((feed, symbol, shards) -> 1)
                            .errorHandler((frame, error) -> {})
                            .start();
                    snag) {
                submitIds(pool, anyKey(pool), 200);
                assertThat(pool.dump()).contains("abandoned worker 1");
                Thread abandoned = snag.awaitHeld(1);
                snag.release();
                Await.until("the abandoned call ends", () -> !abandoned.isAlive());
            }
            var gate = new Gate(frame -> {
                throw new IOException();
            });
            WorkerPool pool = tiny(gate)
                    .name("orders")
                    .errorPolicy(ErrorPolicy.FAIL_SHARD)
                    .errorHandler((frame, error) -> {})
                    .listener(event -> {})
                    .start();
            submitIds(pool, anyKey(pool), 3);
            gate.open();
            assertThat(pool.shutdown(PATIENCE).unprocessed()).isEqualTo(3);
        }
    }
}
