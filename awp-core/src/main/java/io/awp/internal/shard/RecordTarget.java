package io.awp.internal.shard;

import io.awp.Key;
import io.awp.internal.ring.Ring;
import org.jspecify.annotations.Nullable;

/** Takes a record that does not come through a shard's ring, with no allocation. */
public interface RecordTarget {
    void open(Ring ring, long position, long word, long sequence, Key key, @Nullable Runnable task);
}
