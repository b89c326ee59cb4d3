package io.awp.internal.shard;

import io.awp.Key;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.KeyTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An accepted record that no worker will finish. Its bytes are never reclaimed.
 *
 * @param ownKey its key, or null if that is in its header
 * @param ownTask its task, or null if it has none or that is in its ring's notes
 */
public record UnprocessedRecord(
        Ring ring,
        long position,
        long word,
        long sequence,
        @Nullable Key ownKey,
        @Nullable Runnable ownTask) {

    public UnprocessedRecord(Ring ring, long position, long word, long sequence) {
        this(ring, position, word, sequence, null, null);
    }

    public boolean isTask() {
        return Header.state(word) == Header.TASK;
    }

    public Runnable task() {
        return ownTask != null ? ownTask : ring.notes().task(position);
    }

    public Key key(KeyTable keys) {
        return ownKey != null ? ownKey : keys.byId(ring.keyId(position));
    }

    /** Returns a target that adds to a list. */
    static RecordTarget collectInto(List<UnprocessedRecord> records) {
        return (ring, position, word, sequence, key, task) ->
                records.add(new UnprocessedRecord(ring, position, word, sequence, key, task));
    }
}
