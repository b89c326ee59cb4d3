package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads the recording of a JVM that died in a handler. */
class DeadRunTest {
    private static final int HALTED = 42;

    @TempDir
    Path directory;

    /** Queues five frames, and halts the JVM while it handles the second. */
    static final class Victim {
        private Victim() {}

        public static void main(String[] args) {
            ThreadlessPool pool = WorkerPool.builder()
                    .name("victim")
                    .workers(1)
                    .ringBytes(4096)
                    .recordTo(Path.of(args[0]))
                    .handler(frame -> {
                        if (frame.sequence() == 1) {
                            Runtime.getRuntime().halt(HALTED);
                        }
                    })
                    .startThreadless();
            for (int i = 0; i < 5; i++) {
                pool.submit(pool.key("orders", "S" + i), ("{\"id\":" + i + "}").getBytes(UTF_8));
            }
            pool.drain();
        }
    }

    @Test
    void theFatalCallAndTheBacklogAreShownAndTheBacklogReplays() throws Exception {
        Path run = die();
        DemoResult summary = DemoResult.run("journal " + run);
        assertThat(summary.exitCode()).as(summary.err()).isZero();
        assertThat(summary.row("Pool")).isEqualTo("victim, 1 shard");
        assertThat(summary.row("Ending")).startsWith("died");
        assertThat(summary.row("Running")).contains("frame 1 of ", "S1");
        assertThat(summary.column("Shard", "Journalled")).containsExactly("2");
        assertThat(summary.column("Shard", "Unhandled")).containsExactly("3");
        assertThat(summary.column("On shard", "Key")).startsWith("orders/S2", "orders/S3", "orders/S4");

        String backlog = DemoResult.run("journal --print unhandled " + run).out();
        Path file = Files.writeString(directory.resolve("backlog"), backlog);
        assertThat(DemoResult.replay(file, "--feed /feed --symbol /symbol")
                        .assertVerified()
                        .row("Frames"))
                .isEqualTo("3");
    }

    private Path die() throws IOException, InterruptedException {
        Path run = directory.resolve("run");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Path output = directory.resolve("output");
        Process victim = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), Victim.class.getName(), run.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(victim.waitFor(60, TimeUnit.SECONDS)).isTrue();
            assertThat(victim.exitValue()).as(Files.readString(output)).isEqualTo(HALTED);
        } finally {
            victim.destroyForcibly();
        }
        return run;
    }
}
