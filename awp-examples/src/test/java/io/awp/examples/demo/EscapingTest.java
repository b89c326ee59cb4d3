package io.awp.examples.demo;

import static io.awp.examples.demo.Samples.POINTERS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A capture's text never reaches the terminal with its control characters. */
class EscapingTest {
    /** An escape sequence, a line break and a right-to-left override, spelt alike in JSON and in the output. */
    private static final String LABEL = "a\\u001b[2J\\u000ab\\u202e";

    private static final String MESSAGE = "{\"e\":\"" + LABEL + "\",\"s\":\"" + LABEL + "\"}\n";

    @TempDir
    Path folder;

    @Test
    void inTheTable() throws IOException {
        DemoResult result = DemoResult.replay(Samples.write(folder, MESSAGE), POINTERS + " --workers 1")
                .assertVerified();

        assertThat(result.column("Busiest key")).containsExactly(LABEL + "/" + LABEL + " 100.0%");
    }

    @Test
    void inFaults() throws IOException {
        DemoResult result = DemoResult.replay(
                handler -> frame -> {
                    throw new IllegalStateException(frame.key().symbol());
                },
                Samples.write(folder, MESSAGE),
                POINTERS);

        assertThat(result.out()).contains("IllegalStateException: " + LABEL, LABEL + "/" + LABEL + ": sent 1 frame");
    }

    @Test
    void inErrors() throws IOException {
        DemoResult.replay(Samples.write(folder, MESSAGE), POINTERS + " --router per-feed --router-feeds trade")
                .assertRefused("line 1: the feed '" + LABEL + "'");
        DemoResult.replay(Samples.write(folder, "{\"" + LABEL + "\":\"" + LABEL + "\"}"), POINTERS)
                .assertRefused("/" + LABEL + " = " + LABEL);
        DemoResult.replay(Samples.write(folder, "{\"e\":oops\033c}"), POINTERS).assertRefused("oops\\u001bc");
    }
}
