package io.awp.examples.demo;

import io.awp.examples.demo.SkippedLines.Reason;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A capture with fixed labels, in which each line is a frame whatever it holds. */
record LineFormat(Places places, SkippedLines skipped) implements CaptureFormat {
    /** Recorders write such a line when they connect or subscribe. */
    private static final Pattern URL = Pattern.compile("(wss?|https?)://");

    @Override
    public @Nullable Message read(String text) throws MalformedLineException {
        if (URL.matcher(text).lookingAt()) {
            skipped.add(Reason.URL);
            return null;
        }
        CaptureLine line = CaptureLine.ofAny(text);
        return places.frame(place -> null, line.message(), line.receivedNanos());
    }

    @Override
    public String explainNoFrames() {
        return "every line was skipped";
    }
}
