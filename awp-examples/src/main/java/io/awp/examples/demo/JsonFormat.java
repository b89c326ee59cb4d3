package io.awp.examples.demo;

import io.awp.examples.demo.SkippedLines.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A capture with one JSON message a line. */
final class JsonFormat implements CaptureFormat {
    private final LabelFinder finder;
    private final Misses misses;
    private boolean anyFrame;

    JsonFormat(LabelRule feed, LabelRule symbol) {
        this.finder = new LabelFinder(feed, symbol);
        this.misses = new Misses(feed, symbol);
    }

    @Override
    public @Nullable Message read(ByteBuffer text, long number, SkippedLines skipped)
            throws MalformedLineException, IOException {
        CaptureLine.trim(text);
        if (!text.hasRemaining()) {
            return null;
        }
        CaptureLine line = CaptureLine.parse(text);
        if (line == null) {
            skipped.add(Reason.NOT_A_MESSAGE, number);
            return null;
        }
        LabelFinder.Found found = finder.find(line.json());
        String feed = found.feed();
        String symbol = found.symbol();
        if (feed != null && symbol != null) {
            anyFrame = true;
            return new Message(new Labels(feed, symbol), line.json(), line.receivedNanos());
        }
        skipped.add(feed == null ? Reason.NO_FEED : Reason.NO_SYMBOL, number);
        if (!anyFrame) {
            misses.add(found, line.json(), number);
        }
        return null;
    }

    @Override
    public String explainNoFrames(SkippedLines skipped) throws IOException {
        return misses.explain(skipped);
    }
}
