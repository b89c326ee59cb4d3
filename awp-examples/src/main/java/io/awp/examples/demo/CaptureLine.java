package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line as a recorder writes it: an optional receive time, and a message that may be written as Python bytes.
 *
 * @param receivedNanos Unix time, or {@link Message#NO_TIME}
 */
record CaptureLine(long receivedNanos, ByteBuffer message) {
    private static final String TIME = "(?:(\\d+(?:\\.\\d*)?):?[ \\t]*)";
    private static final Pattern BEFORE_JSON = Pattern.compile(TIME + "?(?=[{\\[]|b['\"](?:\\{|\\[(?!\\p{Alpha}))|$)");
    private static final Pattern BEFORE_ANY = Pattern.compile(TIME + "(?:(?<=: )|(?=[{\\[]|b['\"]))");

    /** Takes a line with a JSON object or array apart, or returns null if it is some other text. */
    static @Nullable CaptureLine ofJson(String line) throws MalformedLineException {
        String text = line.strip();
        Matcher start = BEFORE_JSON.matcher(text);
        if (text.isEmpty() || !start.lookingAt()) {
            return null;
        }
        if (start.end() == text.length()) {
            throw new MalformedLineException("the line is cut off before its message");
        }
        CaptureLine parsed = of(start.group(1), text.substring(start.end()));
        ByteBuffer json = parsed.message;
        while (Character.isWhitespace(json.get(json.limit() - 1))) {
            json.limit(json.limit() - 1);
        }
        return parsed;
    }

    /** Takes any line apart. A number at its start is a time only before a colon and a space, JSON or Python bytes. */
    static CaptureLine ofAny(String line) throws MalformedLineException {
        Matcher start = BEFORE_ANY.matcher(line);
        return start.lookingAt() ? of(start.group(1), line.substring(start.end())) : of(null, line);
    }

    private static CaptureLine of(@Nullable String time, String message) throws MalformedLineException {
        long nanos = time == null ? Message.NO_TIME : Times.ofNumber(time);
        if (time != null && nanos == Message.NO_TIME) {
            throw new MalformedLineException("the receive time is not Unix seconds, milli-, micro- or nanoseconds");
        }
        ByteBuffer bytes = ByteBuffer.wrap(message.getBytes(UTF_8));
        if (message.startsWith("b'") || message.startsWith("b\"")) {
            PythonBytes.decode(bytes);
        }
        return new CaptureLine(nanos, bytes);
    }
}
