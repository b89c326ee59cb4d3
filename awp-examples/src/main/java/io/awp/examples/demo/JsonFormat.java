package io.awp.examples.demo;

import io.awp.examples.demo.SkippedLines.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A capture with one JSON message a line. */
final class JsonFormat implements CaptureFormat {
    private static final Pattern START_OF_ARRAY = Pattern.compile("\\s*\\[\\s*(\\{.*},\\s*|\\{\\s*)?");
    private static final String SPLIT_ARRAY = "give each message a line, as jq -c '.[]' does";

    private final Places places;
    private final SkippedLines skipped;
    private final PointerFinder finder;

    /** The latest message is the sample for an error, since a capture's first ones tend to be about subscriptions. */
    private @Nullable ByteBuffer sample;

    private long sampleLine;

    JsonFormat(Places places, SkippedLines skipped) {
        this.places = places;
        this.skipped = skipped;
        this.finder = new PointerFinder(places.all());
    }

    @Override
    public @Nullable Message read(String text) throws MalformedLineException, IOException {
        if (sample == null && START_OF_ARRAY.matcher(text).matches()) {
            throw new WrongFormatException("it is one JSON array over several lines; " + SPLIT_ARRAY);
        }
        CaptureLine line = CaptureLine.ofJson(text);
        if (line == null) {
            skipped.add(Reason.NOT_JSON);
            return null;
        }
        Places.Values values = finder.find(line.message());
        sample = line.message();
        sampleLine = skipped.currentLine();
        return places.frame(values, line.message(), line.receivedNanos());
    }

    @Override
    public String explainNoFrames() throws IOException {
        if (sample == null) {
            return "no line is a JSON message, alone or after a Unix time\nFor a log, remove the other text before each"
                    + " message. For CSV, give --feed and --symbol the names of columns, without a slash.";
        }
        List<String> strings = PointerFinder.suggestions(sample);
        return places.explainMisses() + "; the last message, on line " + sampleLine
                + (strings.isEmpty() ? ", has no text to point to" : ", has\n  " + String.join("\n  ", strings))
                + (sample.get(0) == '[' ? "\nIf the file is one JSON array of messages, " + SPLIT_ARRAY + "." : "");
    }
}
