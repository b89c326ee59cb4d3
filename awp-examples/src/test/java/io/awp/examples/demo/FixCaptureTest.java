package io.awp.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.examples.demo.Samples.Read;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FixCaptureTest {
    private static final String TAGS = "--feed 35 --symbol 55";
    private static final String ORDER = "8=FIX.4.4|9=44|35=D|52=20231114-22:13:20.250|155=x|55=AAA|10=001|";
    private static final String FILL = "8=FIXT.1.1|9=43|35=8|52=20231114-22:13:21|55=BBB|55=CCC|10=002|";
    private static final String HEARTBEAT = "8=FIX.4.4|9=5|35=0|10=003|";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"\001", "|", "^A"})
    void readsMessagesOnLinesInALogOrInOneStream(String separator) throws IOException {
        String order = ORDER.replace("|", separator);
        String fill = FILL.replace("|", separator);

        for (String file :
                List.of(order + "\r\n" + fill, "09:30,1 in " + order + " ok\nlogon\n<" + fill + ">", order + fill)) {
            assertThat(Samples.read(Samples.write(folder, file), TAGS + " --time 52"))
                    .containsExactly(
                            new Read("D/AAA", order, 1_700_000_000_250_000_000L),
                            new Read("8/BBB", fill, 1_700_000_001_000_000_000L));
        }
    }

    @Test
    void countsWhatIsNoFrame() throws IOException {
        Path file = Samples.write(folder, "logon\n" + HEARTBEAT + "\n" + ORDER.substring(0, 30) + FILL + "\n" + ORDER);

        DemoResult.replay(file, TAGS).assertRefused("line 3: the FIX message is cut off");
        DemoResult result = DemoResult.replay(file, TAGS + " --skip-malformed").assertVerified();
        assertThat(result.row("Frames")).isEqualTo("2");
        assertThat(result.row("Skipped"))
                .isEqualTo("3 lines: 1 not a FIX message (line 1), 1 without a symbol (line 2), 1 malformed (line 3)");
    }

    @Test
    void namesATagThatNoMessageHas() throws IOException {
        DemoResult.replay(Samples.write(folder, ORDER), "--feed 35 --symbol 48")
                .assertRefused("--symbol 48 matches nothing");
    }
}
