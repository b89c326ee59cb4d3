package io.awp.examples.demo;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/** Counts the lines of a capture that were not frames, by reason. */
final class SkippedLines {
    enum Reason {
        EMPTY("empty"),
        NOT_JSON("not a JSON message"),
        NOT_FIX("not a FIX message"),
        URL("starting with a URL"),
        TITLE("above the table"),
        HEADER("header"),
        NO_FEED("without a feed"),
        NO_SYMBOL("without a symbol"),
        MALFORMED("malformed");

        private final String text;

        Reason(String text) {
            this.text = text;
        }
    }

    private record Lines(long count, long first) {}

    private final Map<Reason, Lines> lines = new EnumMap<>(Reason.class);

    private final LongSupplier currentLine;

    SkippedLines(LongSupplier currentLine) {
        this.currentLine = currentLine;
    }

    long currentLine() {
        return currentLine.getAsLong();
    }

    boolean has(Reason reason) {
        return lines.containsKey(reason);
    }

    /** Counts the current line. */
    void add(Reason reason) {
        lines.merge(reason, new Lines(1, currentLine()), (before, one) -> new Lines(before.count + 1, before.first));
    }

    long total() {
        return lines.values().stream().mapToLong(Lines::count).sum();
    }

    /** Returns, for example, "1 not a JSON message (line 1), 4 without a feed (first on line 2)". */
    String breakdown() {
        return lines.entrySet().stream()
                .map(entry -> describe(entry.getKey(), entry.getValue()))
                .collect(Collectors.joining(", "));
    }

    private static String describe(Reason reason, Lines lines) {
        return Units.count(lines.count) + " " + reason.text + (lines.count == 1 ? " (line " : " (first on line ")
                + lines.first + ")";
    }
}
