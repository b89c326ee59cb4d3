package io.awp.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A Markdown table. */
final class Table {
    private final List<String> head;
    private final List<List<String>> lines = new ArrayList<>();

    Table(List<String> head) {
        this.head = head;
    }

    void add(List<String> cells) {
        lines.add(cells);
    }

    /** Returns the table under a heading, or nothing if it has no lines. */
    String under(String heading) {
        if (lines.isEmpty()) {
            return "";
        }
        return heading + "\n\n" + line(head) + "|---".repeat(head.size()) + "|\n"
                + lines.stream().map(Table::line).collect(Collectors.joining()) + "\n";
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
