package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Stateful;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.internal.concurrent.Text;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records runs with the demo and with pools of its own, and reads them with the journal command. */
class JournalCommandTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    Path directory;

    @Test
    void aCaptureComesBackWithItsLabelsAndPayloads() throws IOException {
        List<String> messages = IntStream.range(0, 200)
                .mapToObj(i -> "{\"e\":\"f" + i % 2 + "\",\"s\":\"S" + i % 20 + "\", \"p\":" + i + ".10}")
                .toList();
        Path capture = Files.write(directory.resolve("capture"), messages);
        DemoResult.replay(capture, "--feed /typo --symbol /s --record " + run()).assertRefused("no frames");
        DemoResult.replay(capture, "--feed /e --symbol /s --record " + run()).assertVerified();

        DemoResult summary = journal("");
        assertThat(summary.row("Ending")).startsWith("clean");
        assertThat(summary.row("Frames")).isEqualTo("200 journalled, of which 0 threw");
        assertThat(summary.column("On shard", "Journalled")).hasSize(11).endsWith("10", "100");
        assertThat(journal("--all-keys").column("On shard", "Key")).hasSize(20).contains("f1/S19");
        assertThat(journal("--print all").out().lines().map(line -> line.replaceFirst(".*\"payload\":(.*)}", "$1")))
                .containsExactlyInAnyOrderElementsOf(messages);
        assertThat(frames("--feed f1 --symbol S3 --symbol S4")).hasSize(10);
        assertThat(frames("--shard 0,1").size() + frames("--shard 2,3").size()).isEqualTo(200);

        assertThat(replayed(journal("--print all")).column("On shard", "Key"))
                .containsExactlyInAnyOrderElementsOf(journal("--all-keys").column("On shard", "Key"));
    }

    @Test
    void anUncleanRunShowsItsRunningCallAndBacklog() throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        Semaphore release = new Semaphore(0);
        WorkerPool pool = recorder()
                .errorHandler((frame, error) -> {})
                .handler(frame -> {
                    if (frame.sequence() == 1) {
                        throw new IllegalArgumentException("refused");
                    } else if (frame.sequence() == 2) {
                        entered.countDown();
                        release.acquireUninterruptibly();
                    }
                })
                .start();
        try {
            for (int i = 0; i < 6; i++) {
                pool.submit(pool.key("f", "A"), ("[" + i + "]").getBytes(UTF_8), 0, 3, 10 + i);
            }
            assertThat(entered.await(30, TimeUnit.SECONDS)).isTrue();
            assertOneLine(DemoResult.run("--frames 1 --record " + run()), "in use");
            assertOneLine(
                    DemoResult.run("journal " + run()), run().getFileName().toString());
            pool.halt(Duration.ofMillis(50));

            DemoResult summary = journal("");
            assertThat(summary.row("Ending")).startsWith("unclean");
            assertThat(summary.row("Running")).startsWith("shard 0: frame 2 of ");
            assertThat(summary.row("Backlog")).isEqualTo("3 frames");
            assertThat(summary.out()).containsPattern("0 +3 +1 +3  f/A");
            assertThat(journal("--from 1 --to 3")
                            .out()
                            .replaceAll("\"time\":\"[^\"]+Z\",", "")
                            .replace('"', '\'')
                            .lines())
                    .containsExactly(
                            "{'feed':'f','symbol':'A','shard':0,'sequence':1,'flags':11,'unhandled':false,'threw':true,'payload':[1]}",
                            "{'feed':'f','symbol':'A','shard':0,'sequence':2,'flags':12,'unhandled':false,'running':true,'payload':[2]}",
                            "{'feed':'f','symbol':'A','shard':0,'sequence':3,'flags':13,'unhandled':true,'payload':[3]}");
            assertThat(frames("--print unhandled"))
                    .map(line -> line.path("sequence").asInt())
                    .containsExactly(3, 4, 5);
            assertThat(frames("--print journalled"))
                    .map(line -> line.path("sequence").asInt())
                    .containsExactly(0, 1, 2);
        } finally {
            release.release();
            pool.halt(Duration.ofSeconds(5));
        }
    }

    @Test
    void anyPayloadAndLabelStaysOnOneLine() throws IOException {
        String symbol = "A\n\u001b[2J\u202e\u00e9";
        byte[] pretty = "{\r\n\t\"a\": \"\u00e9\"\n}\n".getBytes(UTF_8);
        byte[] binary = {0, -1, '\n', '{'};
        try (WorkerPool pool = recorder().handler(frame -> {}).start()) {
            for (byte[] payload : List.of(pretty, binary, "{} two\nlines".getBytes(UTF_8), new byte[0])) {
                pool.submit(pool.key("f", symbol), payload);
            }
            pool.submit(pool.keyForShard(0), binary);
        }
        List<JsonNode> lines = frames("--print all");
        assertThat(lines).hasSize(5);
        assertThat(lines.get(0).path("symbol").asText()).isEqualTo(symbol);
        assertThat(lines.get(0).at("/payload/a").asText()).isEqualTo("\u00e9");
        assertThat(lines.get(0).path("base64").binaryValue()).isEqualTo(pretty);
        assertThat(lines.get(1).path("base64").binaryValue()).isEqualTo(binary);
        assertThat(lines.get(2).path("text").asText()).isEqualTo("{} two\nlines");
        assertThat(lines.get(3).path("text").textValue()).isEmpty();
        assertThat(journal("--print all").out()).matches("[ -~\n]*");
        assertThat(journal("").out()).doesNotContain("\u001b", "\u202e");
        assertThat(replayed(journal("--print all")).column("On shard", "Key"))
                .containsExactly("f/" + Text.escape(symbol), "(no labels)");
    }

    @Test
    void aLostStartIsNoted() {
        DemoResult recorded = DemoResult.run(
                        "--frames 100000 --workers 1 --ring-bytes 64k --record-limit 1m --record " + run())
                .assertVerified();
        assertThat(recorded.out()).contains("the journal has reached --record-limit");
        assertThat(journal("").row("Note")).contains("the start is gone");
        DemoResult frames = journal("--to 0");
        assertThat(frames.out()).isEmpty();
        assertThat(frames.err()).contains("the start is gone");
    }

    @Test
    void aTornEndIsNotedAndDamageIsAnError() throws IOException {
        DemoResult.run("--frames 100 --workers 1 --record " + run()).assertVerified();
        Path segment = run().resolve("journal-0000-00000000.awp");
        byte[] bytes = Files.readAllBytes(segment);
        Files.write(segment, Arrays.copyOf(bytes, bytes.length / 2 + 1));
        assertThat(journal("").row("Note")).contains("torn");

        bytes[0] ^= 1;
        Files.write(segment, bytes);
        assertOneLine(DemoResult.run("journal " + run()), segment.getFileName().toString());
    }

    @Test
    void aRecordingThatFailsStopsTheDemoAndIsCutShort() throws IOException {
        Path moved = directory.resolve("moved");
        DemoResult result = DemoResult.run(
                handler -> frame -> {
                    if (frame.sequence() == 0) {
                        Files.move(run(), moved);
                    }
                    handler.onFrame(frame);
                },
                "--frames 1000000 --workers 1 --ring-bytes 64k --record-limit 1m --record " + run());
        assertOneLine(result, "cannot record to");
        Files.move(moved, run());
        assertThat(journal("").row("Note")).startsWith("cut short");
    }

    @Test
    void badDirectoriesAndOptionsGetOneLine() throws IOException {
        String record = "--frames 10 --record " + run();
        assertOneLine(DemoResult.run("journal " + run()), run().toString());
        assertOneLine(DemoResult.run("journal " + directory), "recording");
        assertOneLine(DemoResult.run(record + " --mode mpmc --workers-per-shard 2"), "--record needs one worker");
        assertOneLine(DemoResult.run(record + " --record-limit 1k"), "--record-limit");
        assertOneLine(DemoResult.run("--record-limit 1g"), "needs --record");
        assertOneLine(DemoResult.run("--record " + Files.createFile(directory.resolve("file"))), "not a directory");
        DemoResult.run(record + " --workers 2").assertVerified();
        assertOneLine(DemoResult.run(record), "earlier run");
        assertOneLine(DemoResult.run("journal " + run() + " --shard 2"), "from 0 to 1");
        assertOneLine(DemoResult.run("journal " + run() + " --from 5 --to 4"), "--to is 4");
        assertOneLine(DemoResult.run("journal " + run() + " --all-keys --print all"), "--all-keys");
    }

    @Test
    void aRangeOfTimesChoosesFrames() throws Exception {
        try (ThreadlessPool pool = recorder().handler(frame -> {}).startThreadless()) {
            for (int i = 0; i < 3; i++) {
                pool.submit(pool.key("f", "A"), new byte[1]);
                pool.drain();
                Thread.sleep(20);
            }
        }
        String middle = frames("--print all").get(1).path("time").asText();

        assertThat(sequences("--since " + middle)).containsExactly(1, 2);
        assertThat(sequences("--until " + middle)).containsExactly(0, 1);
        assertThat(sequences("--follow --since " + middle + " --until " + middle))
                .containsExactly(1);
        assertOneLine(DemoResult.run("journal " + run() + " --print unhandled --since " + middle), "has no time");
        assertOneLine(DemoResult.run("journal " + run() + " --print unhandled --follow"), "--follow");
        assertOneLine(DemoResult.run("journal " + run() + " --until 1700000000 --since " + middle), "before --since");
        DemoResult.run("journal " + run() + " --since 34200").assertRefused("a date and time");
    }

    @Test
    void followsARunningPool() throws Exception {
        StringWriter out = new StringWriter();
        Thread follower = new Thread(() -> Demo.commandLine(UnaryOperator.identity())
                .setOut(new PrintWriter(out))
                .execute("journal", run().toString(), "--follow", "--symbol", "A"));
        try (WorkerPool pool = recorder().handler(frame -> {}).start()) {
            follower.start();
            for (int i = 0; i < 2; i++) {
                pool.submit(pool.key("f", "B"), "[]".getBytes(UTF_8));
                pool.submit(pool.key("f", "A"), ("[" + i + "]").getBytes(UTF_8));
                while (follower.isAlive() && !out.toString().contains("[" + i + "]")) {
                    Thread.sleep(5);
                }
            }
        } finally {
            follower.interrupt();
            follower.join();
        }

        assertThat(out.toString()).hasLineCount(2);
    }

    @Test
    void listsTheSnapshots() {
        try (WorkerPool pool = WorkerPool.builder()
                .workers(1)
                .ringBytes(4096)
                .resumeFrom(run())
                .handler(new Stateless())
                .start()) {
            pool.submit(pool.key("f", "A"), new byte[1]);
            pool.snapshot();
        }

        assertThat(journal("").row("Snapshot")).matches("shard 0: \\d{4}-.*Z");
    }

    private static final class Stateless implements FrameHandler, Stateful {
        @Override
        public void onFrame(Frame frame) {}

        @Override
        public void save(DataOutput out) {}

        @Override
        public void restore(DataInput in) {}
    }

    private List<Integer> sequences(String options) throws IOException {
        return frames(options).stream()
                .map(line -> line.path("sequence").asInt())
                .toList();
    }

    private static void assertOneLine(DemoResult result, String cause) {
        result.assertRefused(cause);
        assertThat(result.err()).hasLineCount(1);
    }

    private Path run() {
        return directory.resolve("run");
    }

    private WorkerPool.Builder recorder() {
        return WorkerPool.builder().workers(1).ringBytes(4096).recordTo(run());
    }

    private DemoResult journal(String options) {
        DemoResult result = DemoResult.run("journal " + run() + " " + options);
        assertThat(result.exitCode()).as(result.err()).isZero();
        return result;
    }

    private List<JsonNode> frames(String options) throws IOException {
        List<JsonNode> frames = new ArrayList<>();
        for (String line : journal(options).out().lines().toList()) {
            frames.add(JSON.readTree(line));
        }
        return frames;
    }

    /** Replays printed frames into a second recording, and returns its summary. */
    private DemoResult replayed(DemoResult printed) throws IOException {
        Path file = Files.writeString(directory.resolve("frames.jsonl"), printed.out());
        Path second = directory.resolve("second");
        DemoResult.replay(file, "--feed /feed --symbol /symbol --record " + second)
                .assertVerified();
        return DemoResult.run("journal --all-keys " + second);
    }
}
