package io.awp.examples.demo;

import io.awp.examples.demo.SkippedLines.Reason;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a capture's messages have their labels and time: at JSON Pointers, in CSV columns or under FIX tags. */
final class Places {
    /**
     * Where a feed or symbol comes from.
     *
     * @param places to be tried in order
     * @param fixed the label of every frame, if there are no places
     */
    record Label(
            String option, List<String> places, @Nullable String fixed) {
        /** Returns the option as it was typed. */
        @Override
        public String toString() {
            return option + " " + String.join(" " + option + " ", places);
        }
    }

    /** One message's values. */
    interface Values {
        /** Returns the value at the place with this index in {@link #all}, or null if it has none. */
        @Nullable
        String at(int place);
    }

    private final Label feed;
    private final Label symbol;
    private final List<String> all;
    private final boolean timed;
    private final SkippedLines skipped;
    private boolean anyFeed;
    private boolean anySymbol;
    private long lastNanos = Message.NO_TIME;

    Places(Label feed, Label symbol, @Nullable String time, SkippedLines skipped) {
        this.feed = feed;
        this.symbol = symbol;
        this.all = Stream.of(feed.places.stream(), symbol.places.stream(), Stream.ofNullable(time))
                .flatMap(s -> s)
                .toList();
        this.timed = time != null;
        this.skipped = skipped;
    }

    /** Returns the feed's places, then the symbol's, and then the time's. */
    List<String> all() {
        return all;
    }

    /** Makes a frame of a message, or counts it as skipped and returns null. A time at a place replaces the given one. */
    @Nullable
    Message frame(Values values, ByteBuffer payload, long receivedNanos) throws MalformedLineException {
        String feedLabel = label(feed, values, 0);
        String symbolLabel = label(symbol, values, feed.places.size());
        anyFeed |= feedLabel != null;
        anySymbol |= symbolLabel != null;
        if (feedLabel == null || symbolLabel == null) {
            skipped.add(feedLabel == null ? Reason.NO_FEED : Reason.NO_SYMBOL);
            return null;
        }
        return new Message(
                new Labels(feedLabel, symbolLabel), payload, timed ? nanos(values.at(all.size() - 1)) : receivedNanos);
    }

    private static @Nullable String label(Label label, Values values, int first) throws MalformedLineException {
        for (int place = first; place < first + label.places.size(); place++) {
            String value = values.at(place);
            // Undecodable bytes all become this character, which would merge different keys.
            if (value != null && value.indexOf('\ufffd') >= 0) {
                throw new MalformedLineException(
                        "the " + label.option + " value " + Text.quote(value) + " is in another"
                                + " encoding; save the file as UTF-8, or give one, such as --encoding windows-1252");
            }
            if (value != null) {
                return value;
            }
        }
        return label.fixed;
    }

    private long nanos(@Nullable String value) throws MalformedLineException {
        if (value == null) {
            throw new MalformedLineException("nothing is at --time " + all.get(all.size() - 1));
        }
        long nanos = Times.nanos(value);
        String problem;
        if (nanos < 0 && value.matches("\\d([.,]\\d+)?[eE]\\+?\\d+")) {
            problem = "has an exponent, so a spreadsheet may have rounded it; save it with all its digits";
        } else if (nanos < 0 || (nanos > Times.DAY_NANOS && nanos < Times.EARLIEST_NANOS)) {
            problem = "is not a time; expected seconds after midnight, a Unix time from 1990 on, or a date that exists"
                    + " and a time, such as 2024-01-31T09:30:00.5Z";
        } else if (lastNanos >= 0 && (nanos <= Times.DAY_NANOS) != (lastNanos <= Times.DAY_NANOS)) {
            problem = "is not a time like those before it: seconds after midnight cannot be mixed with dates";
        } else {
            lastNanos = nanos;
            return nanos;
        }
        throw new MalformedLineException("the --time value " + Text.quote(value) + " " + problem);
    }

    /** Says which option is at fault if no message became a frame. */
    String explainMisses() {
        if (skipped.has(Reason.MALFORMED) && !skipped.has(Reason.NO_FEED) && !skipped.has(Reason.NO_SYMBOL)) {
            return "every message is malformed; leave --skip-malformed out to see why";
        }
        if (anyFeed == anySymbol) {
            return feed + " and " + symbol + (anyFeed ? " never match in the same message" : " match nothing");
        }
        return (anyFeed ? symbol : feed) + " matches nothing";
    }
}
