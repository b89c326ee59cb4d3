package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.awp.examples.demo.SkippedLines.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A CSV or TSV file with a header, in which each row is a frame's payload. */
final class CsvFormat implements CaptureFormat {
    private static final Pattern EMPTY_ROW = Pattern.compile("[\\s,;\"\\x1a]*");
    private static final int MAX_ROW_LINES = 100;

    private final LabelRule feed;
    private final LabelRule symbol;
    private final @Nullable String time;
    private final List<String> names = new ArrayList<>();
    private CsvHeaderFinder finder;
    private @Nullable CsvRow header;
    private boolean anyRow;

    /** The lines so far of a row that has a line break inside quotes. */
    private final List<String> unfinished = new ArrayList<>();

    private long rowStart;

    CsvFormat(LabelRule feed, LabelRule symbol, @Nullable String time) {
        this.feed = feed;
        this.symbol = symbol;
        this.time = time;
        names.addAll(feed.places());
        names.addAll(symbol.places());
        if (time != null) {
            names.add(time);
        }
        this.finder = new CsvHeaderFinder(names);
    }

    @Override
    public @Nullable Message read(ByteBuffer line, long number, SkippedLines skipped)
            throws MalformedLineException, IOException {
        CaptureLine.skipByteOrderMark(line);
        String text = new String(line.array(), line.arrayOffset() + line.position(), line.remaining(), UTF_8);
        if (unfinished.isEmpty() && EMPTY_ROW.matcher(text).matches()) {
            return null;
        }
        CsvRow columns = header != null ? header : finder.offer(text, number);
        if (columns == null) {
            skipped.add(Reason.TITLE, number);
            return null;
        }
        if (header == null) {
            useHeader(columns);
            if (!names.isEmpty() || !columns.hasNumber()) {
                return null;
            }
        }
        boolean joined = !unfinished.isEmpty();
        if (!joined) {
            rowStart = number;
        }
        unfinished.add(text);
        String whole = joined ? String.join("\n", unfinished) : text;
        CsvRow row = parse(whole, columns.separator());
        if (row == null) {
            return null;
        }
        if (isHeader(row, columns)) {
            useHeader(row);
            return null;
        }
        anyRow = true;
        return frame(row, columns, joined ? ByteBuffer.wrap(whole.getBytes(UTF_8)) : line, number, skipped);
    }

    /** Returns null, and keeps the unfinished lines, if the row goes on in the next line. */
    private @Nullable CsvRow parse(String text, char separator) throws MalformedLineException, IOException {
        CsvRow row;
        try {
            row = CsvRow.parse(text, separator);
        } catch (MalformedLineException e) {
            dropUnfinished();
            throw e;
        }
        if (row != null) {
            unfinished.clear();
        } else if (unfinished.size() == MAX_ROW_LINES) {
            throw new WrongFormatException(unclosedQuote());
        }
        return row;
    }

    /** Only one line can be skipped as malformed: the lines after a stray quote may be good rows. */
    private void dropUnfinished() throws WrongFormatException {
        if (unfinished.size() > 1) {
            throw new WrongFormatException(unclosedQuote());
        }
        unfinished.clear();
    }

    private String unclosedQuote() {
        return "a quote on line " + rowStart + " is not closed";
    }

    /** Joined files each have a header, and a title such as "Symbol,AAA" may have been taken for the first one. */
    private boolean isHeader(CsvRow row, CsvRow columns) {
        if (!names.isEmpty()) {
            return finder.hasNames(row) && (row.equals(columns) || !row.hasNumber());
        }
        return (row.equals(columns) || (!anyRow && row.width() > columns.width())) && !row.hasNumber();
    }

    private void useHeader(CsvRow row) throws IOException {
        for (String name : names) {
            if (Collections.frequency(row.cells(), row.cells().get(row.indexOf(name))) > 1) {
                throw new WrongFormatException("several columns are named '" + Text.escape(name) + "'; rename one");
            }
        }
        header = row;
    }

    private @Nullable Message frame(CsvRow row, CsvRow columns, ByteBuffer payload, long number, SkippedLines skipped)
            throws MalformedLineException {
        if (row.cells().size() < columns.width()
                || row.width() > columns.cells().size()) {
            throw new MalformedLineException(
                    "the row has " + Units.count(row.cells().size(), "cell") + " and the header " + columns.width()
                            + "; it is cut off, is not data, or lacks quotes");
        }
        String feedLabel = label(feed, row, columns);
        String symbolLabel = label(symbol, row, columns);
        if (feedLabel == null || symbolLabel == null) {
            skipped.add(feedLabel == null ? Reason.NO_FEED : Reason.NO_SYMBOL, number);
            return null;
        }
        long nanos = time == null ? Message.NO_TIME : CsvTime.nanos(row.cells().get(columns.indexOf(time)));
        return new Message(new Labels(feedLabel, symbolLabel), payload, nanos);
    }

    private static @Nullable String label(LabelRule rule, CsvRow row, CsvRow columns) throws MalformedLineException {
        for (String name : rule.places()) {
            String cell = row.cells().get(columns.indexOf(name));
            // Undecodable bytes all become this character, which would merge different keys.
            if (cell.indexOf('\ufffd') >= 0) {
                throw new MalformedLineException(
                        "the " + rule.option() + " value is not UTF-8; save the file as UTF-8");
            }
            if (!cell.isEmpty()) {
                return cell;
            }
        }
        return rule.fixed();
    }

    @Override
    public void endFile() throws MalformedLineException, IOException {
        if (header == null) {
            finder.endFile();
        }
        finder = new CsvHeaderFinder(names);
        header = null;
        anyRow = false;
        if (!unfinished.isEmpty()) {
            dropUnfinished();
            throw new MalformedLineException(unclosedQuote());
        }
    }

    @Override
    public String explainNoFrames(SkippedLines skipped) {
        return skipped.total() == 0 ? "the file is empty, or has only a header" : "skipped " + skipped.breakdown();
    }
}
