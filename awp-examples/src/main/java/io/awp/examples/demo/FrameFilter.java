package io.awp.examples.demo;

import io.awp.Frame;
import io.awp.journal.RecordedCall;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose frames of a recording. */
final class FrameFilter {
    private enum Which {
        JOURNALLED,
        UNHANDLED,
        ALL
    }

    @Option(
            names = "--print",
            paramLabel = "WHICH",
            description = "Print journalled, unhandled or all frames (default with the options below: all).")
    private @Nullable Which which;

    @Option(names = "--shard", paramLabel = "N", split = ",", description = "Only these shards' frames.")
    private List<Integer> shards = new ArrayList<>();

    @Option(names = "--feed", paramLabel = "FEED", description = "Only this feed's frames. It may be repeated.")
    private List<String> feeds = new ArrayList<>();

    @Option(names = "--symbol", paramLabel = "SYMBOL", description = "Only this symbol's frames. It may be repeated.")
    private List<String> symbols = new ArrayList<>();

    @Option(names = "--from", paramLabel = "N", description = "The first sequence. Each shard counts its own.")
    private @Nullable Long from;

    @Option(names = "--to", paramLabel = "N", description = "The last sequence.")
    private @Nullable Long to;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Only frames whose call began at or after this time, such as 2024-01-31T09:30:00Z.")
    private @Nullable Instant since;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Only frames whose call began at or before this time.")
    private @Nullable Instant until;

    boolean isGiven() {
        return which != null
                || hasTimes()
                || from != null
                || to != null
                || !shards.isEmpty()
                || !feeds.isEmpty()
                || !symbols.isEmpty();
    }

    /** Checks the options, for {@link Integer#MAX_VALUE} shards if their number is unknown. */
    void check(int shardCount) {
        for (int shard : shards) {
            if (shard < 0 || shard >= shardCount) {
                throw new BadInputException("--shard is " + shard + ", but must be "
                        + (shardCount == Integer.MAX_VALUE ? "0 or more" : "from 0 to " + (shardCount - 1)));
            }
        }
        if (until().isBefore(since())) {
            throw new BadInputException("--until is " + until + ", which is before --since");
        }
        if (hasTimes() && which == Which.UNHANDLED) {
            throw new BadInputException("an unhandled frame has no time, so --since and --until cannot choose it");
        }
        if (first() < 0) {
            throw new BadInputException("--from is " + from + ", but must be 0 or more");
        }
        if (last() < first()) {
            throw new BadInputException("--to is " + to + ", but must be " + first() + " or more");
        }
    }

    private boolean hasTimes() {
        return since != null || until != null;
    }

    Instant since() {
        return since == null ? Instant.EPOCH : since;
    }

    Instant until() {
        return until == null ? Instant.MAX : until;
    }

    boolean takesJournalled() {
        return which != Which.UNHANDLED;
    }

    boolean takesUnhandled() {
        return which != Which.JOURNALLED && !hasTimes();
    }

    boolean takesShard(int shard) {
        return shards.isEmpty() || shards.contains(shard);
    }

    boolean takes(RecordedCall call) {
        return takesShard(call.shard())
                && !call.time().isBefore(since())
                && !call.time().isAfter(until());
    }

    boolean takes(Frame frame) {
        return frame.sequence() >= first()
                && frame.sequence() <= last()
                && (feeds.isEmpty() || feeds.contains(frame.key().feed()))
                && (symbols.isEmpty() || symbols.contains(frame.key().symbol()));
    }

    private long first() {
        return from == null ? 0 : from;
    }

    private long last() {
        return to == null ? Long.MAX_VALUE : to;
    }
}
