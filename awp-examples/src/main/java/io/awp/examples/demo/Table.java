package io.awp.examples.demo;

import java.util.ArrayList;
import java.util.List;

/** Lines up rows of cells under their headings. */
final class Table {
    /** The cell for a value that is absent. */
    static final String NONE = "-";

    private final List<List<String>> rows = new ArrayList<>();
    private final int alignedColumns;

    /** The first {@code alignedColumns} columns hold numbers, which go to the right. One more may hold text. */
    Table(List<String> headings, int alignedColumns) {
        this.alignedColumns = alignedColumns;
        rows.add(headings);
    }

    void add(List<String> cells) {
        rows.add(cells);
    }

    List<String> lines() {
        int[] widths = new int[alignedColumns];
        for (List<String> row : rows) {
            for (int column = 0; column < alignedColumns; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        return rows.stream().map(row -> line(row, widths)).toList();
    }

    private static String line(List<String> row, int[] widths) {
        List<String> cells = new ArrayList<>(row);
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            cells.set(column, " ".repeat(widths[column] - cell.length()) + cell);
        }
        return String.join("  ", cells);
    }
}
