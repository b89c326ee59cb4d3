package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.awp.examples.demo.SkippedLines.Reason;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A log of FIX messages. Other text may stand before a message, and a line may hold several. */
final class FixFormat implements CaptureFormat {
    /** Logs often show the SOH between fields as a bar or as ^A. */
    private static final Pattern BEGIN_STRING = Pattern.compile("8=FIX[T.\\dSP]*+(\\x01|\\||\\^A|$)");

    private final Places places;
    private final SkippedLines skipped;
    private boolean anyMessage;

    /** The latest line, if a further message begins in it at {@link #from}. */
    private @Nullable String rest;

    private int from;

    FixFormat(Places places, SkippedLines skipped) {
        this.places = places;
        this.skipped = skipped;
    }

    @Override
    public @Nullable Message read(String line) throws MalformedLineException {
        Matcher begin = BEGIN_STRING.matcher(line);
        if (!begin.find(from)) {
            skipped.add(Reason.NOT_FIX);
            return null;
        }
        anyMessage = true;
        String separator = begin.group(1);
        int start = begin.start();
        rest = begin.find() ? line : null;
        from = rest == null ? 0 : begin.start();
        String text = line.substring(start, rest == null ? line.length() : from);
        int checksum = text.lastIndexOf(separator + "10=");
        int end = checksum + separator.length() + "10=000".length();
        if (checksum < 0 || end > text.length()) {
            throw new MalformedLineException("the FIX message is cut off before the end of its checksum, tag 10");
        }
        String message = text.substring(0, text.startsWith(separator, end) ? end + separator.length() : end);
        String fields = separator + message + separator;
        return places.frame(
                place -> valueOf(places.all().get(place), fields, separator),
                ByteBuffer.wrap(message.getBytes(UTF_8)),
                Message.NO_TIME);
    }

    /** A tag that a repeating group has several times gives its first value. */
    private static @Nullable String valueOf(String tag, String fields, String separator) {
        String before = separator + tag + "=";
        int at = fields.indexOf(before);
        return at < 0 ? null : fields.substring(at + before.length(), fields.indexOf(separator, at + before.length()));
    }

    @Override
    public @Nullable String unfinishedLine() {
        return rest;
    }

    @Override
    public String explainNoFrames() {
        return anyMessage
                ? places.explainMisses()
                : "no line has a FIX message, which starts with 8=FIX and has SOH, | or ^A between its fields"
                        + "\nNumbers in --feed and --symbol are FIX tags. For the columns of a CSV file, add --format csv.";
    }
}
