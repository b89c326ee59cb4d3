package io.awp.examples.demo;

import static io.awp.examples.demo.Samples.POINTERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that cannot be replayed gets a message with the cause and the line. */
class BadCaptureTest {
    @TempDir
    Path folder;

    private DemoResult replay(String text, String options) throws IOException {
        return DemoResult.replay(Samples.write(folder, text), options);
    }

    private DemoResult replay(byte[] content, String options) throws IOException {
        return DemoResult.replay(Samples.write(folder, content), options);
    }

    @Test
    void filesThatHoldNoCapture() throws IOException {
        DemoResult.replay(folder.resolve("absent"), POINTERS).assertRefused("absent: no such file");
        DemoResult.replay(folder, POINTERS).assertRefused("is a directory");
        replay("", POINTERS).assertRefused("the file is empty");
        replay("\ufeff\r\n\r\n", POINTERS).assertRefused("the file is empty");
        replay("time,price\n1,2\n", POINTERS).assertRefused("no line is a JSON message", "first on line 1");
        replay("PK\3\4...", POINTERS).assertRefused("the zip data is cut off");
        replay(("\ufeff" + Samples.trades(1)).getBytes(Charset.forName("UTF-32LE")), POINTERS)
                .assertRefused("UTF-32");
        replay(Samples.gzip(new byte[CaptureFile.MAX_LINE_BYTES + 100_000]), POINTERS)
                .assertRefused("line 1: no line break in 64 MiB");
    }

    /** The starts of a pcap file and of an ITCH file. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "d4c3b2a1020004000000000000000000ffff000001000000",
                "000c53000000000a0a60aadb934f00275200010000000a0a"
            })
    void aBinaryFile(String hex) throws IOException {
        byte[] content = HexFormat.of().parseHex(hex);

        replay(content, POINTERS).assertRefused("it is not text");
        replay(Samples.gzip(content), "--feed e --symbol s").assertRefused("it is not text");
    }

    @Test
    void aHoleThatACrashLeftAndALoggedRemarkCostOnlyTheirLines() throws IOException {
        String capture = Samples.trades(2) + "\0".repeat(300) + "\nb'[INFO] started'\n" + Samples.trades(2);

        assertThat(replay(capture, POINTERS).assertVerified().row("Frames")).isEqualTo("4");
    }

    @Test
    void aLineCutOffAtAnyByte() throws IOException {
        String line = "17.5: {\"e\":\"a\\u0041\",\"s\":\"B\",\"m\":true,\"z\":null,\"b\":[[-1.5e3,{}]]}";
        for (int length = 1; length < line.length(); length++) {
            Path file = Samples.write(folder, Samples.trades(2) + line.substring(0, length));
            assertThatThrownBy(() -> Samples.read(file, POINTERS)).hasMessageContainingAll("line 3: ", "cut off");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"e\":\"a\",\"s\":\"b\"}{\"e\":\"a\",\"s\":\"b\"} | text follows the JSON message",
                "{\"e\":\"a\",\"s\":\"b\",}                         | invalid JSON near byte",
                "b'{\"e\":\"a\",\"s\":\"b\"}                       | the Python bytes are cut off",
                "b'{\"e\":\"a\",\"s\":\"\\xg1\"}'                  | the Python bytes have \\x without",
                "99999999999999999999 {\"e\":\"a\",\"s\":\"b\"}     | the receive time is not"
            })
    void aMalformedLineStopsTheReplayUnlessSkipped(String line, String cause) throws IOException {
        String capture = Samples.trades(1) + line + "\n" + Samples.trades(1);

        replay(capture, POINTERS).assertRefused("line 2: " + cause, "--skip-malformed");

        DemoResult skipping = replay(capture, POINTERS + " --skip-malformed").assertVerified();
        assertThat(skipping.row("Frames")).isEqualTo("2");
        assertThat(skipping.row("Skipped")).isEqualTo("1 line: 1 malformed (line 2)");
    }

    @Test
    void aFileThatIsOneJsonArray() throws IOException {
        String first = Samples.trade(1);
        String second = Samples.trade(2);
        replay("[" + first + "," + second + "]", POINTERS).assertRefused("one JSON array");
        replay("[" + first + ",\n" + second + "]", POINTERS).assertRefused("one JSON array");
        replay("[\n" + first + ",\n" + second + "\n]", POINTERS + " --skip-malformed")
                .assertRefused("one JSON array");
    }

    @Test
    void quotedInputIsCutShort() throws IOException {
        String flood = "x".repeat(40_000);
        for (DemoResult result : List.of(
                replay(flood, "--feed e --symbol s"),
                replay("e,s,t\na,B," + flood, "--feed e --symbol s --time t"),
                replay("{\"" + flood + "\":\"a\"}", POINTERS))) {
            result.assertRefused("x...");
            assertThat(result.err()).hasSizeLessThan(600);
        }
    }

    @Test
    void brokenGzip() throws IOException {
        byte[] whole = Samples.gzip(Samples.trades(5000).getBytes(UTF_8));
        byte[] half = Arrays.copyOf(whole, whole.length / 2);
        byte[] wrongChecksum = whole.clone();
        wrongChecksum[whole.length - 8]++;

        replay(Arrays.copyOf(whole, 5), POINTERS).assertRefused("the gzip data is cut off");
        replay(wrongChecksum, POINTERS).assertRefused("the gzip data is damaged");
        DemoResult rest = replay(half, POINTERS + " --skip-malformed").assertVerified();
        int cutLine = Integer.parseInt(rest.row("Frames").replace(",", "")) + 1;
        assertThat(cutLine).isBetween(2000, 3000);
        replay(half, POINTERS).assertRefused("line " + cutLine + ": the gzip data is cut off");
    }

    @ParameterizedTest
    @CsvSource({
        "--feed /type --symbol /s, --feed /type matches nothing",
        "--feed /e --symbol /pair, --symbol /pair matches nothing",
        "--feed /type --symbol /pair, --feed /type and --symbol /pair match nothing",
        "--feed /id --symbol /s, never match in the same message"
    })
    void aPointerThatMatchesNothing(String pointers, String cause) throws IOException {
        replay("{\"id\":1}\n" + Samples.trades(3), pointers).assertRefused(cause, "line 4", "/e = trade", "/s = S2");
    }

    @Test
    void aPayloadOverTheLimitNamesTheRingThatTakesIt() throws IOException {
        String capture = Samples.trades(1) + "{\"e\":\"a\",\"s\":\"b\",\"x\":\"" + "x".repeat(2048 - 24) + "\"}";

        replay(capture, POINTERS + " --ring-bytes 4k").assertRefused("line 2", "2,048", "1,024", "--ring-bytes 8k");
        replay(capture, POINTERS + " --ring-bytes 8k").assertVerified();
    }

    @Test
    void aLabelOverTheLimit() throws IOException {
        replay("{\"e\":\"a\",\"s\":\"" + "x".repeat(257) + "\"}", POINTERS).assertRefused("line 1", "256", "--symbol");
    }

    @Test
    void pacingWithoutTimes() throws IOException {
        replay("\n" + Samples.trades(2), POINTERS + " --speed 2").assertRefused("line 2: --speed needs a receive time");
    }

    @Test
    void skippedLinesAreBrokenDown() throws IOException {
        String capture = "connected\n\n1.5: pong\n{\"id\":1}\n{\"e\":\"a\",\"s\":null}\n{\"e\":\"a\",\"s\":[\"b\"]}\n";

        assertThat(replay(capture + Samples.trades(1), POINTERS)
                        .assertVerified()
                        .row("Skipped"))
                .isEqualTo(
                        "6 lines: 1 empty (line 2), 2 not a JSON message (first on line 1), 1 without a feed (line 4),"
                                + " 2 without a symbol (first on line 5)");
    }
}
