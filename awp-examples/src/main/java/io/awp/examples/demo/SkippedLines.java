package io.awp.examples.demo;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Counts the lines of a capture that were not frames, by reason. Blank lines are not counted. */
final class SkippedLines {
    enum Reason {
        NOT_A_MESSAGE("not a JSON message"),
        TITLE("above the header"),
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

    void add(Reason reason, long line) {
        lines.merge(reason, new Lines(1, line), (before, one) -> new Lines(before.count + 1, before.first));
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
