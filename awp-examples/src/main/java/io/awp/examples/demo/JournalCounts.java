package io.awp.examples.demo;

import io.awp.Frame;
import io.awp.Key;
import io.awp.journal.Journal;
import io.awp.journal.RecordedCall;
import io.awp.journal.ShardJournal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A recording's frames, counted in all, for each shard and for each key. */
final class JournalCounts {
    /** The frames that threw are among the journalled ones. */
    static final class Count {
        long journalled;
        long threw;
        long unhandled;

        void add(Count other) {
            journalled += other.journalled;
            threw += other.threw;
            unhandled += other.unhandled;
        }
    }

    /** A key that retired and came back is one key here. Labels that were sent to every shard are one for each. */
    record ShardKey(int shard, Labels labels) {}

    final Count total = new Count();
    final List<Count> shards = new ArrayList<>();
    final Map<ShardKey, Count> keys = new LinkedHashMap<>();
    final boolean backlogKnown;

    JournalCounts(Journal journal) {
        backlogKnown = journal.knowsUnhandled();
        for (ShardJournal shard : journal.shards()) {
            shards.add(new Count());
            for (RecordedCall call : shard.calls()) {
                call.frame().map(this::countOf).ifPresent(count -> {
                    count.journalled++;
                    count.threw += call.threw() ? 1 : 0;
                });
            }
            if (backlogKnown) {
                shard.unhandled().forEach(frame -> countOf(frame).unhandled++);
            }
        }
        keys.forEach((key, count) -> shards.get(key.shard()).add(count));
        shards.forEach(total::add);
    }

    private Count countOf(Frame frame) {
        Key key = frame.key();
        return keys.computeIfAbsent(
                new ShardKey(key.shard(), new Labels(key.feed(), key.symbol())), unused -> new Count());
    }
}
