package io.awp.examples.demo;

import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A data line of a capture: an optional receive time, an optional colon, and a JSON object or array, which may
 * be written as Python bytes.
 *
 * @param receivedNanos Unix time, or {@link Message#NO_TIME}
 */
record CaptureLine(long receivedNanos, ByteBuffer json) {
    private static final long SECOND = 1_000_000_000;
    private static final Pattern MESSAGE_START = Pattern.compile(
            "(\u00ef\u00bb\u00bf)?\\s*([\\d.]+:?\\s*)?(b['\"])?(\\{\\s*\"|\\[\\s*([\"\\[{]|\\d+\\s*,))");

    /** Returns whether a line starts as a JSON message does, and not as a CSV row or a title would. */
    static boolean startsAsMessage(String line) {
        return MESSAGE_START.matcher(line).lookingAt();
    }

    /** Drops a byte order mark, which joined files have on later lines too. */
    static void skipByteOrderMark(ByteBuffer line) {
        int at = line.position();
        if (line.remaining() >= 3 && line.getShort(at) == (short) 0xEFBB && line.get(at + 2) == (byte) 0xBF) {
            line.position(at + 3);
        }
    }

    /** Drops a byte order mark, and blanks from both ends. */
    static void trim(ByteBuffer line) {
        skipByteOrderMark(line);
        skipBlanks(line);
        while (line.hasRemaining() && isBlank(line.get(line.limit() - 1))) {
            line.limit(line.limit() - 1);
        }
    }

    /** Takes a trimmed line apart, or returns null if it is some other text. */
    static @Nullable CaptureLine parse(ByteBuffer line) throws MalformedLineException {
        int timeStart = line.position();
        if (skipDigits(line) && skip(line, '.')) {
            skipDigits(line);
        }
        int timeEnd = line.position();
        if (timeEnd > timeStart) {
            skip(line, ':');
            skipBlanks(line);
            if (!line.hasRemaining()) {
                throw new MalformedLineException("the line is cut off before its message");
            }
        }
        if (PythonBytes.holdsJson(line)) {
            PythonBytes.decode(line);
        }
        byte first = line.get(line.position());
        if (first != '{' && first != '[') {
            return null;
        }
        return new CaptureLine(timeEnd > timeStart ? nanos(line, timeStart, timeEnd) : Message.NO_TIME, line);
    }

    /** The size of the whole part gives the unit: from 1973 to 2262 no two units overlap. */
    static long nanos(ByteBuffer line, int start, int end) throws MalformedLineException {
        try {
            int at = start;
            long whole = 0;
            for (; at < end && line.get(at) != '.'; at++) {
                whole = Math.addExact(Math.multiplyExact(whole, 10), line.get(at) - '0');
            }
            long unit = whole < 1e11 ? SECOND : whole < 1e14 ? SECOND / 1000 : whole < 1e17 ? 1000 : 1;
            long nanos = Math.multiplyExact(whole, unit);
            for (at++; at < end; at++) {
                unit /= 10;
                nanos = Math.addExact(nanos, unit * (line.get(at) - '0'));
            }
            return nanos;
        } catch (ArithmeticException e) {
            throw new MalformedLineException("the receive time is not Unix seconds, milli-, micro- or nanoseconds");
        }
    }

    private static boolean skip(ByteBuffer line, char expected) {
        boolean found = peek(line) == expected;
        if (found) {
            line.get();
        }
        return found;
    }

    private static boolean skipDigits(ByteBuffer line) {
        int start = line.position();
        while (peek(line) >= '0' && peek(line) <= '9') {
            line.get();
        }
        return line.position() > start;
    }

    private static void skipBlanks(ByteBuffer line) {
        while (isBlank(peek(line))) {
            line.get();
        }
    }

    private static int peek(ByteBuffer line) {
        return line.hasRemaining() ? line.get(line.position()) : -1;
    }

    private static boolean isBlank(int character) {
        return character == ' ' || character == '\t';
    }
}
