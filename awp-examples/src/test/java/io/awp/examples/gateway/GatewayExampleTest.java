package io.awp.examples.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the gateway's command on good and bad files. */
class GatewayExampleTest {
    private final List<String> out = new ArrayList<>();
    private final List<String> err = new ArrayList<>();

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"BINANCE_DELIVERY.ws.7.0, 10", "btcusdt_20230405.dat.gz, 1"})
    void aRealCaptureHasNoGap(String name, int symbols) {
        Path file = Path.of("../../shared/captures", name).toAbsolutePath().normalize();
        assumeTrue(Files.isRegularFile(file), "the exchange capture is not at " + file);
        assertThat(run(file.toString())).as("%s", err).isZero();
        assertThat(out).noneMatch(line -> line.contains(" gap: ")).anyMatch(line -> line.contains(" bar: "));
        assertThat(out).filteredOn(line -> line.contains(" book: ")).hasSize(symbols);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            some text | no line holds a JSON message
            1 {"feed":"book","product_id":"A"} | no message is a Binance depthUpdate
            1 {"e":"trade", | message 1: it is not valid JSON
            {"e":"bookTicker","s":"A","u":1} | message 1: it needs a receive time
            9223372036 {"e":"bookTicker","s":"A","u":1} | message 1: it needs a receive time
            1 {"e":"bookTicker","s":"A"} | message 1: it has no sequence number in 'u'
            1 {"e":"trade","s":"A","t":1,"p":"1e999999999","q":"1"} | message 1: a price or quantity
            1 {"e":"depthUpdate","s":"A","u":1,"b":[["1"]]} | message 1: a price or quantity
            """)
    void aBadFileIsExplained(String content, String problem) throws IOException {
        String file = write(content);
        assertThat(run(file)).isEqualTo(2);
        assertThat(err).singleElement().asString().startsWith("demo: " + file).contains(problem);
    }

    @Test
    void aMissingFileIsNamed() {
        assertThat(run(directory.resolve("absent").toString())).isEqualTo(2);
        assertThat(err).singleElement().asString().contains("absent");
    }

    @Test
    void aSecondArgumentIsRefused() {
        assertThat(run("one", "two")).isEqualTo(2);
        assertThat(err).singleElement().asString().contains("gateway [FILE]");
    }

    @Test
    void controlCharactersInASymbolAreEscaped() throws IOException {
        String symbol = "A\\u001b[2J\\u000a\\u202e";
        assertThat(run(write("1 {\"e\":\"depthUpdate\",\"s\":\"" + symbol + "\",\"u\":1}")))
                .isZero();
        assertThat(out)
                .startsWith(
                        "00:00:01.000 " + symbol + " book: bid none; ask none",
                        "screen: " + symbol + " bid none; ask none");
    }

    private int run(String... args) {
        return GatewayExample.run(args, out::add, err::add);
    }

    private String write(String line) throws IOException {
        return Files.writeString(directory.resolve("capture"), line + "\n").toString();
    }
}
