package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts the demo as its script does, to see the real heap and the real standard error. */
@Tag("large")
class OwnJvmTest {
    @TempDir
    Path folder;

    private DemoResult java(String jvmOptions, String arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(jvmOptions.split(" ")));
        command.add(Demo.class.getName());
        command.addAll(List.of(arguments.split(" ")));
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        // The JVM announces these on standard error.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        try {
            return new DemoResult(process.waitFor(), Files.readString(out), Files.readString(err));
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void printsNothingButTheReportInAnyLocale() throws Exception {
        DemoResult result = java("-Duser.language=de -XX:ActiveProcessorCount=2", "--frames 1000")
                .assertVerified();

        assertThat(result.err()).isEmpty();
        assertThat(result.out()).startsWith("Input");
        assertThat(result.row("Frames")).isEqualTo("1,000");
        assertThat(result.row("Pool")).startsWith("8 workers on 1 thread").contains("busy-spin");
    }

    @Test
    void runsUnpinnedAndQuietlyWhereItCannotPin() throws Exception {
        DemoResult result = java("-Djna.nounpack=true -XX:ActiveProcessorCount=1", "--frames 1000")
                .assertVerified();

        assertThat(result.err()).isEmpty();
        assertThat(result.column("CPU")).containsOnly("-");
        assertThat(result.row("Pool")).startsWith("8 workers on 1 thread").contains("parking");
        assertThat(result.row("Note")).contains("PIN_FAILURE", "cannot read the CPU mask");
    }

    @Test
    void streamsAFileMuchLargerThanItsHeap() throws Exception {
        byte[] block = Samples.trades(500)
                .replace("trade", "trade\",\"x\":\"" + "x".repeat(1000))
                .getBytes(UTF_8);
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("large")))) {
            for (int i = 0; i < 100; i++) {
                out.write(block);
            }
        }

        DemoResult result = java("-Xmx16m", "replay large " + Samples.POINTERS).assertVerified();

        assertThat(result.row("Frames")).isEqualTo("50,000");
    }
}
