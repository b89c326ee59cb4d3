package io.awp.internal.concurrent;

import java.util.Locale;

/** Makes users' text and exceptions safe to print. */
public final class Text {
    private Text() {}

    /** Returns a label with its control characters escaped, so that it cannot break a line or drive a terminal. */
    public static String escape(CharSequence label) {
        StringBuilder text = new StringBuilder(label.length());
        label.codePoints().forEach(point -> {
            switch (Character.getType(point)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    text.append(String.format(Locale.ROOT, "\\u%04x", point));
                default -> text.appendCodePoint(point);
            }
        });
        return text.toString();
    }

    /** Returns the labels of a key as they are printed. */
    public static String labels(CharSequence feed, CharSequence symbol) {
        return escape(feed) + "/" + escape(symbol);
    }

    /** Describes an exception on one line, by its class alone if its own description throws. */
    public static String of(Throwable failure) {
        try {
            return escape(failure.toString());
        } catch (Throwable t) {
            return failure.getClass().getName();
        }
    }
}
