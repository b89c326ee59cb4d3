package io.awp.examples.demo;

import java.util.Locale;

/** Makes text from a capture or a command line safe to print. */
public final class Text {
    private static final int MAX_QUOTED = 120;

    private Text() {}

    /** Escapes control characters as JSON does, so that they can neither break a line nor drive a terminal. */
    public static String escape(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            if (isControl(point)) {
                for (char unit : Character.toChars(point)) {
                    safe.append(String.format(Locale.ROOT, "\\u%04x", (int) unit));
                }
            } else {
                safe.appendCodePoint(point);
            }
        });
        return safe.toString();
    }

    /** Escapes a piece of input, and cuts it short if it would flood a message. */
    static String shorten(String text) {
        return text.codePointCount(0, text.length()) <= MAX_QUOTED
                ? escape(text)
                : escape(text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED))) + "...";
    }

    static String quote(String text) {
        return "'" + shorten(text) + "'";
    }

    private static boolean isControl(int point) {
        int type = Character.getType(point);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
