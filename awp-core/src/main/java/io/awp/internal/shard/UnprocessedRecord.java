package io.awp.internal.shard;

import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;

/** An accepted record that no worker will finish. Its bytes are never reclaimed. */
public record UnprocessedRecord(Ring ring, long position, long word, long sequence) {
    public boolean isTask() {
        return Header.state(word) == Header.TASK;
    }

    public Runnable task() {
        return ring.notes().task(position);
    }

    public int keyId() {
        return ring.keyId(position);
    }
}
