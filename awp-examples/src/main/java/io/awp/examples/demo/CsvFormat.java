package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.awp.examples.demo.SkippedLines.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A CSV file, in which each row is a frame's payload. */
final class CsvFormat implements CaptureFormat {
    private static final ObjectReader CSV =
            new CsvMapper().readerForListOf(String.class).with(CsvParser.Feature.TRIM_SPACES);
    private static final Pattern NUMBER = Pattern.compile("-?\\d[\\d.,:/ TZ+-]*");
    private static final int MAX_LINES = 100;
    private static final int MAX_LISTED = 60;

    private final Places places;
    private final CaptureFile file;
    private final SkippedLines skipped;
    private final List<String> names;

    /** The separators that a header with the named columns may have. Numbered columns have no header to show one. */
    private final List<Character> separators;

    private char separator;

    /** The header or, if columns are only numbered, the first row of data. It is empty above that. */
    private List<String> top = List.of();

    private int[] columns = {};

    /** The widest row above the top one. It is the header of numbered columns, or the likeliest for an error. */
    private List<String> above = List.of();

    private long aboveLine;

    CsvFormat(Places places, @Nullable Character separator, CaptureFile file, SkippedLines skipped) {
        this.places = places;
        this.file = file;
        this.skipped = skipped;
        this.names = places.all().stream()
                .filter(place -> !FormatOptions.isNumber(place))
                .toList();
        this.separators = separator != null ? List.of(separator) : List.of(',', ';', '\t');
        this.separator = separator != null ? separator : ',';
    }

    @Override
    public @Nullable Message read(String line) throws MalformedLineException, IOException {
        if (top.isEmpty() && !names.isEmpty()) {
            offerHeader(line);
            return null;
        }
        long firstLine = file.lineNumber();
        String text = line;
        List<String> row;
        while ((row = split(text, separator)) == null) {
            String next = file.lineNumber() - firstLine < MAX_LINES ? file.nextLine() : null;
            if (next == null && file.lineNumber() == firstLine + 1) {
                throw new MalformedLineException("a quote on line " + firstLine + " is not closed");
            } else if (next == null) {
                throw new WrongFormatException("a quote on line " + firstLine + " is not closed");
            }
            text += "\n" + next;
        }
        try {
            return top.isEmpty() && !startsData(row, text) ? null : frame(row, text);
        } catch (MalformedLineException e) {
            // Only one line can be skipped as malformed: the lines after a stray quote may be good rows.
            if (file.lineNumber() > firstLine) {
                throw new WrongFormatException(
                        "the row that a quote on line " + firstLine + " runs on: " + e.getMessage());
            }
            throw e;
        }
    }

    private void offerHeader(String line) throws IOException {
        for (char candidate : separators) {
            List<String> row = Objects.requireNonNullElse(split(line, candidate), List.of());
            if (hasNames(row)) {
                separator = candidate;
                startTable(row);
                return;
            }
            keepIfWidest(row);
        }
        skipTitle();
    }

    /** If no column is named, the data starts at the first row with a number. */
    private boolean startsData(List<String> row, String text) throws IOException {
        if (separators.size() > 1 && text.replaceAll("\"[^\"]*\"", "").matches("(?s).*[;\t].*")) {
            throw new WrongFormatException("line " + file.lineNumber() + " has a semicolon or a tab; say what"
                    + " separates the cells, with --separator ';', --separator tab or --separator ,");
        }
        if (hasNumber(row)) {
            startTable(row);
            return true;
        }
        keepIfWidest(row);
        skipTitle();
        return false;
    }

    private void keepIfWidest(List<String> row) {
        if (width(row) > width(above)) {
            above = row;
            aboveLine = file.lineNumber();
        }
    }

    private void skipTitle() throws WrongFormatException {
        skipped.add(Reason.TITLE);
        if (file.lineNumber() > MAX_LINES) {
            endFile();
        }
    }

    private void startTable(List<String> row) throws WrongFormatException {
        top = row;
        columns = places.all().stream().mapToInt(place -> indexOf(place, row)).toArray();
        for (String place : places.all()) {
            int column = indexOf(place, row);
            if (column >= row.size()) {
                throw new WrongFormatException("there is no column " + place + ", as line " + file.lineNumber()
                        + " has " + Units.count(row.size(), "cell")
                        + "; check --separator, or for FIX give --format fix");
            }
            if (names.contains(place) && Collections.frequency(row, row.get(column)) > 1) {
                throw new WrongFormatException("several columns are named " + Text.quote(place) + "; give its number");
            }
        }
        if (!names.isEmpty()) {
            skipped.add(Reason.HEADER);
        }
    }

    private @Nullable Message frame(List<String> row, String text) throws MalformedLineException, IOException {
        if (row.isEmpty()) {
            throw new MalformedLineException("text follows a closing quote; double a quote that is part of a cell");
        }
        // Joined files each have a header, and a title such as "Symbol,AAA" may have been taken for the first one.
        if (!names.isEmpty() && hasNames(row) && (row.equals(top) || !hasNumber(row))) {
            startTable(row);
            return null;
        }
        if (names.isEmpty() && row.equals(above)) {
            skipped.add(Reason.HEADER);
            return null;
        }
        if (row.size() < width(top) || width(row) > top.size()) {
            throw new MalformedLineException("the row has " + Units.count(row.size(), "cell") + " and the "
                    + (names.isEmpty() ? "first row " : "header ") + width(top)
                    + "; it is cut off, is not data, or lacks quotes");
        }
        return places.frame(
                place -> columns[place] >= row.size() || row.get(columns[place]).isEmpty()
                        ? null
                        : row.get(columns[place]),
                ByteBuffer.wrap(text.getBytes(UTF_8)),
                Message.NO_TIME);
    }

    /** Returns the trimmed cells, none if the row is invalid, or null if it ends inside quotes. */
    private static @Nullable List<String> split(String text, char separator) throws IOException {
        try {
            List<String> cells = CSV.with(CsvSchema.emptySchema().withColumnSeparator(separator))
                    .readValue(text);
            cells.replaceAll(cell -> cell.replace('\u00a0', ' ').strip());
            return cells;
        } catch (JsonProcessingException e) {
            return String.valueOf(e.getOriginalMessage()).contains("closing quote") ? null : List.of();
        }
    }

    /** Returns a place's column, or -1. Letter case counts only to choose between several. */
    private static int indexOf(String place, List<String> row) {
        if (FormatOptions.isNumber(place)) {
            return Integer.parseInt(place) - 1;
        }
        int exact = row.indexOf(place.strip());
        for (int i = 0; exact < 0 && i < row.size(); i++) {
            if (row.get(i).equalsIgnoreCase(place.strip())) {
                return i;
            }
        }
        return exact;
    }

    /** Returns the number of cells up to the last that is not empty. */
    private static int width(List<String> row) {
        int width = row.size();
        while (width > 0 && row.get(width - 1).isEmpty()) {
            width--;
        }
        return width;
    }

    private boolean hasNames(List<String> row) {
        return names.stream().allMatch(name -> indexOf(name, row) >= 0);
    }

    private static boolean hasNumber(List<String> row) {
        return row.stream().anyMatch(cell -> NUMBER.matcher(cell).matches());
    }

    @Override
    public void endFile() throws WrongFormatException {
        if (top.isEmpty() && !above.isEmpty()) {
            throw new WrongFormatException(explainNoTable());
        }
        top = List.of();
        above = List.of();
    }

    private String explainNoTable() {
        if (above.get(0).matches("(?s)([\\d.]+:?\\s*)?(b')?[{\\[][\\s\\[{]*\".*")) {
            return "it holds JSON, so each place needs a JSON Pointer, which starts with a slash, such as /data/s";
        }
        if (names.isEmpty()) {
            return "no row has a number, so a header cannot be told from the data; add one, and name its columns";
        }
        String missing = names.stream()
                .filter(name -> indexOf(name, above) < 0)
                .distinct()
                .map(Text::quote)
                .collect(Collectors.joining(" or "));
        String found = above.stream()
                .limit(Math.min(width(above), MAX_LISTED))
                .map(Text::quote)
                .collect(Collectors.joining(", ", "", width(above) > MAX_LISTED ? ", ..." : ""));
        String advice = hasNumber(above)
                ? "If that is data, add a header above it, or give --format csv and the columns' numbers."
                : width(above) == 1
                        ? "If the columns are not separated by commas, semicolons or tabs, give --separator."
                        : "If a label has no column, give --fixed-feed or --fixed-symbol.";
        return "no column is named " + missing + "; the header, on line " + aboveLine + ", has " + found + "\n"
                + advice;
    }

    @Override
    public String explainNoFrames() {
        return skipped.has(Reason.NO_FEED) || skipped.has(Reason.NO_SYMBOL) || skipped.has(Reason.MALFORMED)
                ? places.explainMisses()
                : "the file has only a header";
    }
}
