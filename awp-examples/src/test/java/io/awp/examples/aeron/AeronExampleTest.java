package io.awp.examples.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(240)
@Tag("large")
class AeronExampleTest {
    private static final int FRAMES_PER_KEY = 300;
    private static final String FRAMES = "--frames=" + FRAMES_PER_KEY * Feed.KEYS;

    @TempDir
    Path directory;

    @Test
    void everyFrameArrivesInOrderUnderBackpressure() throws Exception {
        String output = run(0, FRAMES, "--timeout=60");

        // The slower subscriber sets the pace, so the other may never push back.
        assertThat(assertComplete(output, 0) + assertComplete(output, 1)).isPositive();
        assertThat(output).containsPattern("ring full [1-9]");
        assertThat(output).contains("OK: 19200 frames");
    }

    @Test
    void aLostSubscriberIsNamedAndTheOtherFinishes() throws Exception {
        String output = run(1, FRAMES, "--timeout=10", "--kill=1");

        assertComplete(output, 0);
        long[] lost = numbers(
                output, "subscriber 1: LOST after 10 s of silence; # sent, # confirmed, # unconfirmed, # never sent");
        assertThat(lost[2]).isPositive().isEqualTo(lost[0] - lost[1]);
        assertThat(lost[0] + lost[3]).isEqualTo(share(1));
        assertThat(output).contains("FAILED").doesNotContain("OK");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--frames", "--timeout", "--kill"})
    void aBadValueIsNamed(String option) throws Exception {
        assertThat(run(2, option + "=-1")).containsPattern(option + " must be .*, not -1");
    }

    /** Returns the number of back-pressured offers. */
    private static long assertComplete(String output, int subscriber) {
        long share = share(subscriber);
        long[] counts = numbers(
                output,
                "subscriber %d: %d sent, %d confirmed, 0 out of order, 0 keys miscounted"
                                .formatted(subscriber, share, share)
                        + "\\s+frames per shard \\[#, #]; ring full # times; # offers back-pressured");
        assertThat(counts[0] + counts[1]).isEqualTo(share);
        assertThat(Math.min(counts[0], counts[1])).as("the emptier shard").isGreaterThan(share / 4);
        return counts[3];
    }

    private static long share(int subscriber) {
        return FRAMES_PER_KEY
                * IntStream.range(0, Feed.KEYS)
                        .filter(key -> Feed.subscriberOf(key) == subscriber)
                        .count();
    }

    /** Returns the numbers that stand where the pattern has a {@code #}. */
    private static long[] numbers(String output, String pattern) {
        Matcher matcher = Pattern.compile(pattern.replace("#", "(\\d+)")).matcher(output);
        assertThat(matcher.find()).as("%s in%n%s", pattern, output).isTrue();
        return IntStream.rangeClosed(1, matcher.groupCount())
                .mapToLong(group -> Long.parseLong(matcher.group(group)))
                .toArray();
    }

    /** Runs the example in its own JVM, checks its exit code and that it leaves nothing, and returns its output. */
    private String run(int exitCode, String... args) throws IOException, InterruptedException {
        Path temp = Files.createDirectory(directory.resolve("temp"));
        Path log = directory.resolve("output");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + temp,
                "-cp",
                System.getProperty("java.class.path"),
                AeronExample.class.getName()));
        command.addAll(List.of(args));
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Set<ProcessHandle> children = new HashSet<>();
        try {
            while (!process.waitFor(100, TimeUnit.MILLISECONDS)) {
                process.children().forEach(children::add);
            }
            String output = Files.readString(log);
            assertThat(process.exitValue()).as(output).isEqualTo(exitCode);
            assertThat(children).noneMatch(ProcessHandle::isAlive);
            assertThat(temp).isEmptyDirectory();
            return output;
        } finally {
            process.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
