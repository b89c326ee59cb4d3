package io.awp.internal.shard;

import io.awp.internal.ring.Ring;
import org.jspecify.annotations.Nullable;

/** One ring of a {@link RingChain}, and its place there. Written under the shard's lock. */
public final class Segment {
    static final long NO_END = Long.MAX_VALUE;

    final Ring ring;

    /** Cleared once the ring is spent, so that a thread stuck in it does not retain every later ring. */
    volatile @Nullable Segment next;

    /** Where the workers left the ring. */
    volatile long end = NO_END;

    /** The number of the shard's frames in earlier rings; set before any worker arrives. */
    long firstSequence;

    Segment(Ring ring) {
        this.ring = ring;
    }

    public Ring ring() {
        return ring;
    }

    public long firstSequence() {
        return firstSequence;
    }

    /** The end of the records that are, or may yet be, accepted. */
    long limit() {
        return Math.min(end, ring.tail());
    }
}
