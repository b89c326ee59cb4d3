package io.awp.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.awp.examples.feed.Compilers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example by its name in a JVM of its own, which must end by itself. */
@Tag("large")
class ExamplesTest {
    @TempDir
    Path directory;

    @Test
    void quickStartHandlesBothFrames() throws Exception {
        assertThat(run("quickstart")).containsExactlyInAnyOrder("BTCUSDT high 64000", "ETHUSDT high 3100");
    }

    @Test
    void nativeWritersSendEveryQuote() throws Exception {
        assumeTrue(Compilers.isInstalled("cc") && Compilers.isInstalled("rustc"), "cc or rustc is not installed");
        assertThat(run("native")).hasSize(4).allMatch(line -> line.contains(": 250000 of 250000 quotes"));
    }

    @Test
    void spscKeepsOrder() throws Exception {
        assertThat(run("spsc")).containsExactly("1 producer, 1 worker: 100000 of 100000 frames in order");
    }

    @Test
    void mpscKeepsEachProducersOrder() throws Exception {
        assertThat(run("mpsc"))
                .containsExactly("3 producers, 1 worker: [50000, 50000, 50000] of 50000 frames each in order");
    }

    @Test
    void spmcHandlesEveryJob() throws Exception {
        assertThat(run("spmc")).hasSize(4).startsWith("1 producer, 3 workers: 100000 jobs, sum 5000050000");
    }

    @Test
    void mpmcHandlesEveryJob() throws Exception {
        assertThat(run("mpmc")).hasSize(4).startsWith("2 producers, 3 workers: 100000 jobs, sum 5000050000");
    }

    @Test
    void theBroadcastFeedHasAWorkerToItself() throws Exception {
        assertThat(run("feeds"))
                .hasSize(12)
                .allSatisfy(line -> assertThat(line)
                        .matches(".*: 10000 frames in order on worker "
                                + (line.startsWith("markPrice") ? "0" : "[12]")));
    }

    @Test
    void booksAreReadInOrderWithTheirMessages() throws Exception {
        assertThat(run("books", "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED"))
                .containsExactly(
                        "BTCUSDT before: bid 20 at 63999, ask 10 at 64001, last 0, volume 0",
                        "BTCUSDT after:  bid 20 at 63999, ask 40 at 64004, last 64003, volume 60",
                        "ETHUSDT before: bid 20 at 3099, ask 10 at 3101, last 0, volume 0",
                        "ETHUSDT after:  bid 20 at 3099, ask 40 at 3104, last 3103, volume 60");
    }

    @Test
    void theGatewayFindsItsFeedsGapAndSilence() throws Exception {
        assertThat(run("gateway"))
                .contains(
                        "00:00:02.510 BTCUSDT gap: depthUpdate 252 does not follow 250",
                        "00:00:05.990 ETHUSDT stale: no message for 3 s",
                        "screen: ETHUSDT stale");
    }

    @Test
    void everyOrderFromTheSocketReachesTheJournal() throws Exception {
        assertThat(run("socket", "--enable-native-access=ALL-UNNAMED"))
                .endsWith("sent 5000 orders; the journal has 5000, 5000 in order");
    }

    @Test
    void aStuckCallHoldsUpOnlyItsKeyAndLosesNothing() throws Exception {
        String worker = "{pool=\"prices\",shard=\"0\",worker=\"0\"} ";
        assertThat(run("stall"))
                .containsSubsequence("STALL on shard 0", "RESTART on shard 0")
                .containsSubsequence(
                        "ETHUSDT has counted 100 of 100 frames in order",
                        "BTCUSDT gets the reply that it has been waiting for",
                        "BTCUSDT has counted 100 of 100 frames in order")
                .contains(
                        "RECOVERY on shard 0",
                        "awp_submitted_total{pool=\"prices\",shard=\"0\"} 201.0",
                        "awp_processed_total" + worker + "201.0",
                        "awp_errors_total" + worker + "0.0",
                        "awp_restarts_total" + worker + "1.0");
    }

    @Test
    void theExchangeAddsUp() throws Exception {
        assertThat(run("exchange")).contains("OK: no order was lost or filled twice in 0 kills");
    }

    @Test
    void aeronIsStartedByItsName() throws Exception {
        assertThat(run("aeron", "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED"))
                .anyMatch(line -> line.startsWith("OK: "));
    }

    @Test
    void helpListsTheExamples() throws Exception {
        List<String> help = run("--help");
        assertThat(Example.values())
                .allSatisfy(example ->
                        assertThat(help).anyMatch(line -> line.matches(" +" + example.command() + " {2,}[A-Z].*")));
    }

    @Test
    void anUnknownNameIsRefusedWithTheChoices() throws Exception {
        assertThat(run(Demo.BAD_INPUT, "boks").get(0))
                .startsWith("demo: no example or command is named 'boks'; choose from replay, quickstart, spsc");
    }

    private List<String> run(String name, String... jvmOptions) throws Exception {
        return run(0, name, jvmOptions);
    }

    private List<String> run(int exitCode, String name, String... jvmOptions) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-XX:TieredStopAtLevel=1"); // A short run gains nothing from the second compiler.
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Demo.class.getName(), name));
        Path output = directory.resolve("output");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        // A JVM announces these variables in its output.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        try {
            assertThat(process.waitFor(100, TimeUnit.SECONDS))
                    .as("ended by itself")
                    .isTrue();
            assertThat(process.exitValue()).as(Files.readString(output)).isEqualTo(exitCode);
            return Files.readAllLines(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
