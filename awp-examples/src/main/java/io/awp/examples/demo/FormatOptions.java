package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a capture has its labels and times, and so which format it has. Its content has no say. */
final class FormatOptions {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

    enum Format {
        JSON("JSON lines"),
        CSV("CSV"),
        FIX("a FIX log"),
        LINES("one frame a line");

        final String description;

        Format(String description) {
            this.description = description;
        }
    }

    @Option(
            names = "--feed",
            paramLabel = "WHERE",
            description =
                    "A message's feed: a JSON Pointer such as /data/e, a CSV column's name, or a FIX tag such as 35."
                            + " Repeat it to try several in order.")
    private List<String> feeds = new ArrayList<>();

    @Option(names = "--symbol", paramLabel = "WHERE", description = "The same for its symbol, such as /data/s.")
    private List<String> symbols = new ArrayList<>();

    @Option(names = "--fixed-feed", paramLabel = "LABEL", description = "Every frame's feed, instead of --feed.")
    private @Nullable String fixedFeed;

    @Option(names = "--fixed-symbol", paramLabel = "LABEL", description = "Every frame's symbol, instead of --symbol.")
    private @Nullable String fixedSymbol;

    @Option(
            names = "--time",
            paramLabel = "WHERE",
            description = "The same for its time, for --speed: Unix s, ms, us or ns, seconds after midnight, ISO 8601"
                    + " or a FIX timestamp.")
    private @Nullable String time;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "json, csv, fix or lines (default: what the options above imply). With csv, a number is a"
                    + " column, from 1.")
    private @Nullable Format format;

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            converter = Converters.Separator.class,
            description = "What separates CSV cells, such as ';', '|' or tab (default: the header's, or a comma).")
    private @Nullable Character separator;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            converter = Converters.Encoding.class,
            description = "The encoding of a file without a byte order mark, such as windows-1252 (default: UTF-8).")
    private Charset encoding = UTF_8;

    Format format() {
        if (format != null) {
            return format;
        }
        if (places().anyMatch(place -> place.startsWith("/"))) {
            return Format.JSON;
        }
        if (separator != null || !places().allMatch(FormatOptions::isNumber)) {
            return Format.CSV;
        }
        return !feeds.isEmpty() || !symbols.isEmpty() ? Format.FIX : time != null ? Format.CSV : Format.LINES;
    }

    /** Refuses options that contradict each other, whatever the file holds. */
    void check(boolean paced) {
        checkLabel("feed", feeds, fixedFeed);
        checkLabel("symbol", symbols, fixedSymbol);
        Format chosen = format();
        places().forEach(place -> checkPlace(chosen, place));
        if (places().count() > PointerFinder.MAX_POINTERS) {
            throw new BadInputException(
                    places().count() + " places are over the limit of " + PointerFinder.MAX_POINTERS);
        }
        if (separator != null && chosen != Format.CSV) {
            throw new BadInputException("--separator is for CSV, but the other options choose " + chosen.description);
        }
        if (paced && time == null && (chosen == Format.CSV || chosen == Format.FIX)) {
            throw new BadInputException("--speed needs --time, with the CSV column or the FIX tag that has the time");
        }
    }

    private static void checkLabel(String label, List<String> places, @Nullable String fixed) {
        if (places.isEmpty() == (fixed == null)) {
            throw new BadInputException("give either --" + label + ", with a JSON Pointer, a CSV column or a FIX tag,"
                    + " or --fixed-" + label + ", with the " + label + " of every frame");
        }
    }

    private static void checkPlace(Format format, String place) {
        String expected = switch (format) {
            case JSON -> place.startsWith("/") ? null : "a JSON Pointer, which starts with a slash, such as /data/s";
            case CSV -> place.matches("\\s*|0+") ? "a column's name, or its number from 1" : null;
            case FIX -> isNumber(place) ? null : "a FIX tag's number, such as 55";
            case LINES -> "only --fixed-feed and --fixed-symbol with --format lines";
        };
        if (expected != null) {
            throw new BadInputException("expected " + expected + ", but was " + Text.quote(place));
        }
    }

    CaptureFormat newFormat(CaptureFile file, SkippedLines skipped) {
        Places places = new Places(
                new Places.Label("--feed", feeds, fixedFeed),
                new Places.Label("--symbol", symbols, fixedSymbol),
                time,
                skipped);
        return switch (format()) {
            case JSON -> new JsonFormat(places, skipped);
            case CSV -> new CsvFormat(places, separator, file, skipped);
            case FIX -> new FixFormat(places, skipped);
            case LINES -> new LineFormat(places, skipped);
        };
    }

    Charset encoding() {
        return encoding;
    }

    static boolean isNumber(String place) {
        return NUMBER.matcher(place).matches();
    }

    private Stream<String> places() {
        return Stream.concat(Stream.concat(feeds.stream(), symbols.stream()), Stream.ofNullable(time));
    }
}
