package io.awp;

import io.awp.internal.metrics.WorkerSnapshot;
import java.time.Duration;
import java.util.OptionalInt;

/**
 * One worker's part of an immutable {@link PoolMetrics} snapshot. Its ring's depth is in {@link ShardMetrics}. Any
 * thread may read it.
 */
public sealed interface WorkerMetrics permits WorkerSnapshot {

    /** What a worker is doing. Later releases may add states. */
    enum State {
        /** It is in a call, or has frames to take. */
        BUSY,
        /** It is polling an empty ring. */
        IDLE,
        /** It sleeps until it is woken. */
        PARKED,
        /** Its call has lasted over the stall threshold. */
        STALLED,
        /** It has ended, or has been abandoned, and has no replacement yet. */
        STOPPED
    }

    /** Returns the worker's index. */
    int index();

    /** Returns the index of the shard that it drains. */
    int shard();

    /** Returns the index of the thread that runs it; 0 in a threadless pool. */
    int thread();

    /** Returns what it was doing. */
    State state();

    /** Returns the number of frames whose handler returned normally. */
    long processed();

    /** Returns the number of frames that failed, without any that a failed shard keeps for a retry. */
    long errors();

    /** Returns how often the worker was replaced. The other counters carry on across replacements. */
    long restarts();

    /** Returns the number of its calls that lasted over the stall threshold. */
    long stalls();

    /** Returns how often it has moved to another thread. */
    long moves();

    /** Returns the time that its turns have taken, which is what balancing evens out. */
    Duration busyTime();

    /** Returns how often its thread has parked for want of frames. */
    long parks();

    /** Returns how often another thread has had to signal its shard's workers to wake. */
    long wakeups();

    /** Returns the time since it last finished a frame, or else since the start, to within a supervisor interval. */
    Duration sinceProgress();

    /** Returns the times from a frame's commit to the start of its call, for the frames that {@link Timing} picks. */
    Latencies queueDelay();

    /** Returns how long the calls for those frames lasted. */
    Latencies handlerTime();

    /** Returns the number of calls that lasted over the {@link WorkerPool.Builder#handlerBudget}. */
    long budgetViolations();

    /** Returns how many of its {@linkplain WorkerContext#emit emits} wait for room now. */
    long waitingEmits();

    /** Returns the CPU that the kernel confirmed the worker's pin to, or nothing if it is not pinned. */
    OptionalInt cpu();
}
