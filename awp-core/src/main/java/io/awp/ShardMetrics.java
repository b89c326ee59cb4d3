package io.awp;

import io.awp.internal.metrics.ShardSnapshot;
import java.time.Duration;
import java.util.List;

/** One shard's part of an immutable {@link PoolMetrics} snapshot. Any thread may read it. */
public sealed interface ShardMetrics permits ShardSnapshot {

    /** Whether a shard takes frames. Later releases may add states. */
    enum State {
        /** It takes frames. */
        OPEN,
        /** It refuses frames until a stalled call returns. */
        QUARANTINED,
        /** It has stopped, and keeps its backlog for {@link WorkerPool#retry} or the shutdown report. */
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

    /** Returns the number of conflated submits that replaced a pending frame. */
    long conflated();

    /** Returns the number of frames accepted and not yet finished. */
    long depth();

    /** Returns the ring space in use, headers and open claims included. */
    long depthBytes();

    /** Returns the high-water mark of {@link #depthBytes()}, as seen once a batch, on a full ring and by snapshots. */
    long maxDepthBytes();

    /** Returns the ring's size. */
    int ringBytes();

    /** Returns the number of try and timed calls that found no room. */
    long fullRejections();

    /** Returns how often a producer has had to wait for room. */
    long producerBlocks();

    /** Returns the sum of the waits for room that have ended. */
    Duration blockedTime();

    /** Returns up to 8 keys with the most frames lately, hottest first. It is empty with {@link Timing#OFF}. */
    List<HotKey> hotKeys();

    /** Returns up to 8 keys whose calls have taken the most time lately, with their shares of that time. */
    List<HotKey> costliestKeys();
}
