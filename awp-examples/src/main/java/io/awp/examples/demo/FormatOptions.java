package io.awp.examples.demo;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a capture has its labels and times, and so whether it is JSON or CSV. */
final class FormatOptions {
    @Option(
            names = "--feed",
            paramLabel = "WHERE",
            description = "A message's feed: a JSON Pointer such as /data/e, or a CSV column's name."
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
            paramLabel = "COLUMN",
            description = "The CSV column with the time, for --speed: Unix s, ms, us or ns, or ISO 8601.")
    private @Nullable String time;

    /** Refuses options that contradict each other, whatever the file holds. */
    void check() {
        checkLabel("feed", feeds, fixedFeed);
        checkLabel("symbol", symbols, fixedSymbol);
        if (!anyPointer()) {
            return;
        }
        for (String place : places()) {
            if (!place.startsWith("/")) {
                throw new BadInputException("expected a JSON Pointer, which starts with a slash, such as /data/s,"
                        + " but was '" + Text.escape(place) + "'; for CSV, give only column names");
            }
        }
        if (time != null) {
            throw new BadInputException("--time names a CSV column; a JSON capture has the time before each message");
        }
        if (places().size() > LabelFinder.MAX_POINTERS) {
            throw new BadInputException(
                    places().size() + " pointers are over the limit of " + LabelFinder.MAX_POINTERS);
        }
    }

    private static void checkLabel(String label, List<String> places, @Nullable String fixed) {
        if (places.isEmpty() == (fixed == null)) {
            throw new BadInputException("give either --" + label + ", with a JSON Pointer or a CSV column's name,"
                    + " or --fixed-" + label + ", with the " + label + " of every frame");
        }
        if (places.stream().anyMatch(String::isBlank)) {
            throw new BadInputException("--" + label + " is empty; give a JSON Pointer or a CSV column's name");
        }
    }

    /** Chooses the format. The start of the file decides only if no option points into it. */
    CaptureFormat format(String start, boolean paced) {
        LabelRule feed = new LabelRule("--feed", feeds, fixedFeed);
        LabelRule symbol = new LabelRule("--symbol", symbols, fixedSymbol);
        boolean looksLikeJson = start.lines().anyMatch(CaptureLine::startsAsMessage);
        if (anyPointer() || (places().isEmpty() && time == null && looksLikeJson)) {
            return new JsonFormat(feed, symbol);
        }
        if (paced && time == null && !looksLikeJson) {
            throw new BadInputException("--speed needs --time, with the name of the CSV column that has the time");
        }
        return new CsvFormat(feed, symbol, time);
    }

    private List<String> places() {
        return Stream.concat(feeds.stream(), symbols.stream()).toList();
    }

    private boolean anyPointer() {
        return places().stream().anyMatch(place -> place.startsWith("/"));
    }
}
