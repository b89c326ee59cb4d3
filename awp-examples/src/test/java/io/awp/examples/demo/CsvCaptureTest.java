package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.awp.examples.demo.Samples.Read;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CsvCaptureTest {
    private static final String COLUMNS = "--feed exchange --symbol symbol";
    private static final String HEADER = "exchange,symbol,timestamp,price\n";
    private static final String FIRST = "deribit,币安,1700000000000001,64000.5\n";
    private static final String SECOND = "bitmex,XBT USD,1700000000000002,3100\n";
    private static final String TRADES = HEADER + FIRST + SECOND;

    @TempDir
    Path folder;

    private List<Read> read(String text, String options) throws IOException {
        return Samples.read(Samples.write(folder, text), options);
    }

    private DemoResult replay(String text, String options) throws IOException {
        return DemoResult.replay(Samples.write(folder, text), options);
    }

    private static Named<byte[]> saved(String how, String text) {
        return named(how, text.getBytes(UTF_8));
    }

    static Stream<Named<byte[]>> spellings() {
        String quoted = TRADES.replaceAll("[^,\n]+", "\"$0\"");
        return Stream.of(
                saved("plain", TRADES),
                saved("tabs", TRADES.replace(',', '\t')),
                saved("decimal commas", TRADES.replace(',', ';').replace('.', ',')),
                saved("spreadsheet", "\ufeff" + quoted.replace(',', ';').replace("\n", "\r\n")),
                saved("separator hint", "sep=;\n" + TRADES.replace(',', ';')),
                saved("capitals", HEADER.toUpperCase(Locale.ROOT) + FIRST + SECOND),
                saved("padding", TRADES.replace(",", " , ")),
                saved("title", "Trades, November\n,,,\n" + TRADES),
                saved("empty rows", HEADER + "\n" + FIRST + ",,,\n" + SECOND + "\n"),
                saved("empty columns", TRADES.replace("\n", ",,\n")),
                saved(
                        "joined files of two layouts",
                        HEADER + FIRST + "symbol,timestamp,exchange\nXBT USD,1700000000000002,bitmex"),
                saved("joined files", HEADER + FIRST + "\ufeff" + HEADER + SECOND),
                named("Unicode text", ("\ufeff" + TRADES.replace(',', '\t')).getBytes(UTF_16LE)));
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void readsTheSameHoweverTheFileWasSaved(byte[] content) throws IOException {
        assertThat(Samples.read(Samples.write(folder, content), COLUMNS + " --time timestamp"))
                .map(frame -> frame.key() + " " + frame.nanos())
                .containsExactly("deribit/币安 1700000000000001000", "bitmex/XBT USD 1700000000000002000");
    }

    @Test
    void aRowIsThePayloadEvenOverSeveralLines() throws IOException {
        String row = "a,\"B,\"\"1\"\"\",\"two\n\nlines\"";

        assertThat(read("exchange,symbol,note\n" + row + "\nc,D,\n", COLUMNS))
                .containsExactly(new Read("a/B,\"1\"", row, Message.NO_TIME), new Read("c/D", "c,D,", Message.NO_TIME));
    }

    @Test
    void aLabelWithoutAColumnIsFixed() throws IOException {
        assertThat(read(TRADES, "--fixed-feed trades --symbol symbol"))
                .map(Read::key)
                .containsExactly("trades/币安", "trades/XBT USD");
        assertThat(read("Trades\nid,price\n1,2.5\n", "--fixed-feed trades --fixed-symbol AAA --format csv"))
                .containsExactly(new Read("trades/AAA", "1,2.5", Message.NO_TIME));
    }

    @Test
    void twoFixedLabelsNeedNoHeader() throws IOException {
        assertThat(read("1,2.5,True\n1,2.5,True\n2,2.6,False\n", "--fixed-feed trades --fixed-symbol AAA"))
                .map(Read::payload)
                .containsExactly("1,2.5,True", "1,2.5,True", "2,2.6,False");
    }

    @Test
    void aColumnMayBeGivenByItsNumber() throws IOException {
        for (String file : List.of(FIRST + SECOND, "Trades\n" + TRADES, HEADER + FIRST + HEADER + SECOND)) {
            assertThat(read(file, "--format csv --feed 1 --symbol 2 --time 3"))
                    .map(Read::key)
                    .containsExactly("deribit/币安", "bitmex/XBT USD");
        }
        assertThat(read("34200.000000001,5\n", "--fixed-feed f --fixed-symbol S --time 1"))
                .map(Read::nanos)
                .containsExactly(34_200_000_000_001L);
        assertThat(read("\"two\nlines\",a,1\nx,b,2\n", "--format csv --feed 2 --symbol 3"))
                .map(Read::key)
                .containsExactly("a/1", "b/2");
        replay(FIRST, "--feed 1 --symbol 2").assertRefused("add --format csv");
        replay(FIRST, "--feed 1 --symbol 5 --format csv").assertRefused("no column 5");
    }

    @Test
    void aSeparatorThatNoHeaderShowsIsAnOption() throws IOException {
        String file = "a;B;1,5\n";

        replay(file, "--format csv --feed 1 --symbol 2").assertRefused("--separator ';'");
        assertThat(read(file, "--separator ; --feed 1 --symbol 2"))
                .map(Read::key)
                .containsExactly("a/B");
        assertThat(read(TRADES.replace(',', '|'), COLUMNS + " --separator |")).hasSize(2);
    }

    @Test
    void anEmptyCellFallsToTheNextColumnOrIsSkipped() throws IOException {
        String file = "Title\nexchange,symbol,isin\na,B,1\na,,2\na,,\n";

        assertThat(read(file, COLUMNS + " --symbol isin")).map(Read::key).containsExactly("a/B", "a/2");
        assertThat(replay(file, COLUMNS).assertVerified().row("Skipped"))
                .isEqualTo(
                        "4 lines: 1 above the table (line 1), 1 header (line 2), 2 without a symbol (first on line 4)");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1700000000.25",
                "1700000000,25",
                "1700000000250",
                "20231114-22:13:20.250",
                "2023-11-14 23:13:20.25 +0100",
                "2023-11-14T22:13:20.25Z",
                "2023-11-14 22:13:20.250",
                "2023-11-14 22:13:20.25 UTC",
                "2023-11-14 17:13:20.25-05",
                "2023-11-15T03:43:20.25+05:30"
            })
    void readsATime(String time) throws IOException {
        assertThat(read("exchange;symbol;t\na;B;" + time, COLUMNS + " --time t"))
                .map(Read::nanos)
                .containsExactly(1_700_000_000_250_000_000L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a,B,1.7E+15,1          | '1.7E+15' has an exponent",
                "a,B,01/02/2024,1       | '01/02/2024' is not a time",
                "a,B,34200.5,1          | '34200.5' is not a time",
                "a,B,20240131,1         | '20240131' is not a time",
                "a,B,2024-02-31 09:30,1 | '2024-02-31 09:30' is not a time",
                "a,B,17000              | the row has 3 cells and the header 4",
                "a,B,1700000000,1,000.5 | the row has 5 cells and the header 4",
                "a,\"B\"C,1700000000,1  | text follows a closing quote"
            })
    void aMalformedRowStopsTheReplayUnlessSkipped(String row, String cause) throws IOException {
        String file = HEADER + FIRST + row + "\n" + SECOND;
        String options = COLUMNS + " --time timestamp";

        replay(file, options).assertRefused("line 3: ", cause);

        DemoResult skipping = replay(file, options + " --skip-malformed").assertVerified();
        assertThat(skipping.row("Frames")).isEqualTo("2");
        assertThat(skipping.row("Skipped")).isEqualTo("2 lines: 1 header (line 1), 1 malformed (line 3)");
    }

    @Test
    void aQuoteThatNeverClosesStopsTheReplayEvenIfSkipping() throws IOException {
        String broken = HEADER + FIRST + "a,\"B,1,1\n";

        for (int rows : new int[] {2, 500}) {
            replay(broken + SECOND.repeat(rows), COLUMNS + " --skip-malformed")
                    .assertRefused("a quote on line 3 is not closed");
        }
    }

    @Test
    void aFileCutOffInsideQuotesIsMalformedAtItsEnd() throws IOException {
        String file = HEADER + FIRST + "a,\"B";

        replay(file, COLUMNS).assertRefused("a quote on line 3 is not closed");
        assertThat(replay(file, COLUMNS + " --skip-malformed").assertVerified().row("Frames"))
                .isEqualTo("1");
    }

    @Test
    void filesThatDoNotFitTheOptions() throws IOException {
        replay(TRADES, "--feed venue --symbol symbol")
                .assertRefused("no column is named 'venue'", "line 1", "'exchange', 'symbol'", "--fixed-feed");
        replay(FIRST, COLUMNS).assertRefused("add a header");
        replay(TRADES.replace(',', ' '), COLUMNS).assertRefused("separated by commas");
        replay(HEADER, COLUMNS).assertRefused("only a header");
        replay("exchange,symbol,symbol\na,B,C\n", COLUMNS).assertRefused("several columns are named 'symbol'");
        replay(Samples.trades(2), "--feed e --symbol s").assertRefused("it holds JSON", "starts with a slash");
        replay(TRADES, Samples.POINTERS).assertRefused("For CSV");
        replay(TRADES, COLUMNS + " --speed 2").assertRefused("--speed needs --time");
        replay("exchange,a\u001b[2J\n", COLUMNS).assertRefused("\\u001b[2J");
        DemoResult.replay(Samples.write(folder, (HEADER + "a,Nestlé,1,1").getBytes(ISO_8859_1)), COLUMNS)
                .assertRefused("line 2", "save the file as UTF-8");
    }

    @Test
    void labelsThatOnlyLookAlikeStayApartWithANote() throws IOException {
        DemoResult result =
                replay("exchange,symbol\na,BTC\na,ETH\na,btc\n", COLUMNS).assertVerified();

        assertThat(result.row("Keys")).isEqualTo("3");
        assertThat(result.out()).contains("'a/BTC'", "'a/btc'", "are two keys");
        assertThat(replay(TRADES, COLUMNS).out()).doesNotContain("two keys");
    }

    @Test
    void replaysAtTheRecordedPace() throws IOException {
        DemoResult result =
                replay(TRADES, COLUMNS + " --time timestamp --speed 2").assertVerified();

        assertThat(result.row("Keys")).isEqualTo("2");
        assertThat(result.out()).contains("Sent late");
    }
}
