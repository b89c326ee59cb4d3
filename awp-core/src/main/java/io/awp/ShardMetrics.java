package io.awp;

import io.awp.internal.metrics.ShardSnapshot;

/** One shard's part of an immutable {@link PoolMetrics} snapshot. */
public sealed interface ShardMetrics permits ShardSnapshot {

    /** Whether a shard takes frames. Later releases may add states. */
    enum State {
        /** It takes frames. */
        OPEN,
        /** It refuses frames until a stalled call returns. */
        QUARANTINED,
        /** It has stopped for good, and keeps its backlog for the shutdown report. */
        FAILED,
        /** Shutdown has begun. */
        CLOSED
    }

    /** Returns the shard's index. */
    int index();

    /** Returns whether the shard takes frames. */
    State state();

    /** Returns the number of frames accepted. */
    long submitted();

    /** Returns the number of frames accepted and not yet finished. */
    long depth();

    /** Returns the ring space in use, headers and open claims included. */
    long depthBytes();

    /** Returns the ring's size. */
    int ringBytes();
}
