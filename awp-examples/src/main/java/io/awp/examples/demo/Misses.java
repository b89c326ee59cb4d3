package io.awp.examples.demo;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Remembers the messages that lacked a label, to say which pointer is wrong if none turns out to be a frame. */
final class Misses {
    private final LabelRule feed;
    private final LabelRule symbol;
    private boolean anyFeed;
    private boolean anySymbol;
    private long line;
    private byte[] sample = {};

    Misses(LabelRule feed, LabelRule symbol) {
        this.feed = feed;
        this.symbol = symbol;
    }

    /** Keeps the latest as the sample, since a capture's first messages tend to be about subscriptions. */
    void add(LabelFinder.Found found, ByteBuffer json, long line) {
        anyFeed |= found.feed() != null;
        anySymbol |= found.symbol() != null;
        this.line = line;
        sample = new byte[json.remaining()];
        json.get(json.position(), sample);
    }

    /** Says why a whole file gave no frame. */
    String explain(SkippedLines skipped) throws IOException {
        if (skipped.total() == 0) {
            return "the file is empty";
        }
        if (line == 0) {
            return "no line is a JSON message, alone or after a Unix time; skipped " + skipped.breakdown()
                    + "\nFor a log, remove the other text before each message. For CSV, give --feed and --symbol the names of columns, without a slash.";
        }
        List<String> strings = LabelFinder.suggestions(sample);
        return cause() + "; the last message, on line " + line
                + (strings.isEmpty() ? ", has no text to point to" : ", has\n  " + String.join("\n  ", strings));
    }

    private String cause() {
        if (anyFeed == anySymbol) {
            return feed + " and " + symbol + (anyFeed ? " never match in the same message" : " match nothing");
        }
        return (anyFeed ? symbol : feed) + " matches nothing";
    }
}
