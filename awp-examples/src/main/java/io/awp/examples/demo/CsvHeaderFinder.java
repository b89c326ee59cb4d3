package io.awp.examples.demo;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds a file's header and separator: the first row that has the columns which the user named. */
final class CsvHeaderFinder {
    private static final char[] SEPARATORS = {',', ';', '\t'};
    private static final int MAX_TITLE_LINES = 100;
    private static final int MAX_LISTED = 60;

    private final List<String> names;
    private @Nullable CsvRow likeliest;
    private long likeliestLine;
    private boolean anyJson;
    private int lines;

    CsvHeaderFinder(List<String> names) {
        this.names = names;
    }

    /** Returns the line as a header, or null if it is not one. If no column is named, a row of data will do. */
    @Nullable
    CsvRow offer(String line, long number) throws IOException {
        CsvRow row = split(line);
        boolean json = CaptureLine.startsAsMessage(line);
        anyJson |= json;
        if (row != null && !json) {
            if (names.isEmpty() ? row.width() > 1 : hasNames(row)) {
                return row;
            }
            if (likeliest == null || isLikelier(row, likeliest)) {
                likeliest = row;
                likeliestLine = number;
            }
        }
        if (++lines > MAX_TITLE_LINES) {
            throw notFound();
        }
        return null;
    }

    /** Splits at the separator that gives the likeliest header, or returns null if none gives a row. */
    private @Nullable CsvRow split(String line) throws IOException {
        CsvRow best = null;
        for (char separator : SEPARATORS) {
            CsvRow row = parseOrNull(line, separator);
            if (row != null && (best == null || isLikelier(row, best))) {
                best = row;
            }
        }
        return best;
    }

    private static @Nullable CsvRow parseOrNull(String line, char separator) throws IOException {
        try {
            return CsvRow.parse(line, separator);
        } catch (MalformedLineException e) {
            return null;
        }
    }

    private boolean isLikelier(CsvRow row, CsvRow other) {
        return found(row) == found(other) ? row.width() > other.width() : found(row) > found(other);
    }

    boolean hasNames(CsvRow row) {
        return found(row) == names.size();
    }

    private long found(CsvRow row) {
        return names.stream().filter(name -> row.indexOf(name) >= 0).count();
    }

    /** Fails if the file had text but no header. */
    void endFile() throws IOException {
        if (lines > 0) {
            throw notFound();
        }
    }

    private IOException notFound() {
        CsvRow row = likeliest;
        if (anyJson) {
            return new WrongFormatException("it holds JSON, so --feed and --symbol each need a JSON"
                    + " Pointer, which starts with a slash, such as /data/s");
        }
        if (row == null || names.isEmpty()) {
            return new WrongFormatException("no line is a JSON message, or a CSV row with several cells");
        }
        String missing = names.stream()
                .filter(name -> row.indexOf(name) < 0)
                .distinct()
                .collect(Collectors.joining("' or '", "'", "'"));
        String columns = row.cells().stream()
                .limit(Math.min(row.width(), MAX_LISTED))
                .collect(Collectors.joining("', '", "'", row.width() > MAX_LISTED ? "', ..." : "'"));
        String advice = row.hasNumber()
                ? "If that is data, add a header above it, or give --fixed-feed and --fixed-symbol."
                : row.width() == 1
                        ? "Columns must be separated by commas, semicolons or tabs."
                        : "If a label has no column, give --fixed-feed or --fixed-symbol.";
        return new WrongFormatException("no column is named " + Text.escape(missing) + "; the header, on line "
                + likeliestLine + ", has " + Text.escape(columns) + "\n" + advice);
    }
}
