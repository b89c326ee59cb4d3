package io.awp.examples.demo;

import static io.awp.examples.demo.Samples.readAll;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.awp.examples.demo.Samples.Read;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CaptureSourceTest {
    private static final String BOM = "\ufeff";
    private static final String TRADE = "{\"e\":\"trade\",\"s\":\"币安\"}";
    private static final String BOOK = "{\"x\":{\"e\":\"no\"}, \"s\":7, \"p\":NaN, \"e\":\"book\"}";
    private static final String CAPTURE = "1700000000.5: " + TRADE + "\nconnected\n" + BOOK + "\n";

    @TempDir
    Path folder;

    private static CaptureSource open(Path file, String feed, String symbol) {
        return Samples.open(file, "--feed " + feed + " --symbol " + symbol);
    }

    static Stream<Named<byte[]>> spellings() throws IOException {
        return Stream.of(
                named("plain", CAPTURE.getBytes(UTF_8)),
                named("BOM", (BOM + CAPTURE).getBytes(UTF_8)),
                named(
                        "joined files with BOMs",
                        CAPTURE.replace("\n", "\n" + BOM).getBytes(UTF_8)),
                named("CRLF", CAPTURE.replace("\n", "\r\n").getBytes(UTF_8)),
                named("CR", CAPTURE.replace("\n", "\r").getBytes(UTF_8)),
                named("blanks", ("\n" + CAPTURE.replace("\n", " \n\n\t\n ")).getBytes(UTF_8)),
                named("no last break", CAPTURE.strip().getBytes(UTF_8)),
                named("UTF-16LE", (BOM + CAPTURE).getBytes(UTF_16LE)),
                named("UTF-16BE", (BOM + CAPTURE).getBytes(UTF_16BE)),
                named("gzip", Samples.gzip(CAPTURE.getBytes(UTF_8))),
                named("gzipped UTF-16", Samples.gzip((BOM + CAPTURE).getBytes(UTF_16LE))));
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void readsTheSameHoweverTheFileWasSaved(byte[] content) throws IOException {
        CaptureSource source = open(Samples.write(folder, content), "/e", "/s");

        assertThat(readAll(source))
                .containsExactly(
                        new Read("trade/币安", TRADE, 1_700_000_000_500_000_000L),
                        new Read("book/7", BOOK, Message.NO_TIME));
        assertThat(source.skipped().breakdown()).contains("1 not a JSON message");
    }

    @ParameterizedTest
    @CsvSource({
        "1700000000, 1700000000000000000",
        "1700000000.1234567:, 1700000000123456700",
        "1700000000.1234567891, 1700000000123456789",
        "1700000000123, 1700000000123000000",
        "1700000000123.5, 1700000000123500000",
        "1700000000123456:, 1700000000123456000",
        "1700000000123456789, 1700000000123456789",
        "0.25, 250000000"
    })
    void readsATimeInAnyUnit(String time, long nanos) throws IOException {
        assertThat(readAll(open(Samples.write(folder, time + " " + TRADE), "/e", "/s")))
                .containsExactly(new Read("trade/币安", TRADE, nanos));
    }

    @Test
    void pointersIndexArraysAndUnescapeNames() throws IOException {
        Path file = Samples.write(folder, "[9,{\"a\":[[1]]},\"book\",[{\"x\":1},{\"a/b\":\"XBT/USD\"}]]");

        assertThat(readAll(open(file, "/2", "/3/1/a~1b"))).extracting(Read::key).containsExactly("book/XBT/USD");
    }

    @Test
    void triesALabelsPointersInTheOrderGiven() throws IOException {
        Path file = Samples.write(folder, """
                {"channel":"book","data":{"coin":"A"}}
                {"channel":"trades","data":[{"coin":"B"},{"coin":"C"}]}
                {"id":"no","channel":"book","data":{"coin":"D"}}
                {"id":"E","channel":"book","data":{"coin":null}}
                """);

        assertThat(Samples.read(file, "--feed /channel --symbol /data/coin --symbol /data/0/coin --symbol /id"))
                .map(Read::key)
                .containsExactly("book/A", "trades/B", "book/D", "book/E");
    }

    @Test
    void labelsMayBeFixed() throws IOException {
        Path file = Samples.write(folder, "connected\n" + TRADE);

        assertThat(Samples.read(file, "--fixed-feed f --symbol /s"))
                .map(Read::key)
                .containsExactly("f/币安");
        assertThat(Samples.read(file, "--fixed-feed f --fixed-symbol S --format json"))
                .containsExactly(new Read("f/S", TRADE, Message.NO_TIME));
    }

    @Test
    void decodesWhatPythonLoggedAsBytes() throws IOException {
        Path file = Samples.write(folder, """
                1700000000.1: b'{"e":"trade","s":"\\xe5\\xb8\\x81","n":"it\\'s \\\\"so\\\\""}\\n'
                b'pong'
                b'[{"e":1}]'
                """);

        assertThat(Samples.read(file, "--feed /e --feed /0/e --symbol /s --symbol /0/e"))
                .containsExactly(
                        new Read(
                                "trade/币",
                                "{\"e\":\"trade\",\"s\":\"币\",\"n\":\"it's \\\"so\\\"\"}",
                                1_700_000_000_100_000_000L),
                        new Read("1/1", "[{\"e\":1}]", Message.NO_TIME));
    }

    @Test
    void keepsALineLongerThanItsBufferWhole() throws IOException {
        String snapshot = "{\"b\":\"" + "x".repeat(300_000) + "\",\"e\":\"book\",\"s\":\"A\"}";
        Path file = Samples.write(folder, TRADE + "\n" + snapshot + "\n" + TRADE);

        assertThat(readAll(open(file, "/e", "/s"))).extracting(Read::payload).containsExactly(TRADE, snapshot, TRADE);
    }

    @ParameterizedTest
    @CsvSource({"UTF-16LE", "UTF-16BE", "GBK"})
    void anEncodingWithoutAByteOrderMarkIsAnOption(String encoding) throws IOException {
        Path file = Samples.write(folder, TRADE.getBytes(Charset.forName(encoding)));

        assertThat(Samples.read(file, Samples.POINTERS + " --encoding " + encoding))
                .containsExactly(new Read("trade/币安", TRADE, Message.NO_TIME));
        assertThat(DemoResult.replay(file, Samples.POINTERS).exitCode()).isEqualTo(Demo.BAD_INPUT);
    }

    @Test
    void theTimeMayBeInsideTheMessage() throws IOException {
        Path file = Samples.write(folder, """
                {"e":"a","s":"B","t":1700000000100}
                {"heartbeat":1}
                1600000000 {"e":"a","s":"B","t":"2023-11-14T22:13:20.2Z"}
                """);

        assertThat(Samples.read(file, Samples.POINTERS + " --time /t"))
                .map(Read::nanos)
                .containsExactly(1_700_000_000_100_000_000L, 1_700_000_000_200_000_000L);
        DemoResult.replay(file, Samples.POINTERS + " --time /ts").assertRefused("line 1: nothing is at --time /ts");
    }

    @Test
    void withTwoFixedLabelsEachLineIsAFrameOrIsCounted() throws IOException {
        Path file = Samples.write(folder, """
                wss://venue.example/ws <-> 1700000000.0
                09:30:00,5 INFO started
                1700000001.5: b'\\x1fraw\\n'

                17\t2.5
                1700000002 {"cut":
                """);
        CaptureSource source = Samples.open(file, "--fixed-feed f --fixed-symbol S");

        assertThat(readAll(source))
                .containsExactly(
                        new Read("f/S", "09:30:00,5 INFO started", Message.NO_TIME),
                        new Read("f/S", "\037raw\n", 1_700_000_001_500_000_000L),
                        new Read("f/S", "17\t2.5", Message.NO_TIME),
                        new Read("f/S", "{\"cut\":", 1_700_000_002_000_000_000L));
        assertThat(source.skipped().breakdown()).isEqualTo("1 empty (line 4), 1 starting with a URL (line 1)");
    }
}
