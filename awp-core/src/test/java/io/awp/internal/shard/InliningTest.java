package io.awp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A claim is fast only if the waiting code stays out of it, and nothing but that code's size tells HotSpot so. */
class InliningTest {
    private static final int FREQ_INLINE_SIZE = 325;

    @Test
    void theWaitIsTooLongToBeInlined() {
        var listing = new StringWriter();
        var out = new PrintWriter(listing, true);
        String file = Backpressure.class.getResource("Backpressure.class").toString();
        ToolProvider.findFirst("javap").orElseThrow().run(out, out, "-c", file);

        String method = listing.toString().split("long reserve\\(", -1)[1].split("\\R\\R", -1)[0];
        IntStream offsets = Pattern.compile("(?m)^ +(\\d+): [a-z]")
                .matcher(method)
                .results()
                .mapToInt(match -> Integer.parseInt(match.group(1)));

        assertThat(offsets.max().orElseThrow()).isGreaterThan(FREQ_INLINE_SIZE);
    }
}
