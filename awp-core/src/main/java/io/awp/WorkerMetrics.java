package io.awp;

import io.awp.internal.metrics.WorkerSnapshot;
import java.util.OptionalInt;

/** One worker's part of an immutable {@link PoolMetrics} snapshot. */
public sealed interface WorkerMetrics permits WorkerSnapshot {

    /** Returns the worker's index. */
    int index();

    /** Returns the index of the shard that it drains. */
    int shard();

    /** Returns the number of frames whose handler returned normally. */
    long processed();

    /** Returns the number of frames that went to the error handler. */
    long errors();

    /** Returns how often the worker was replaced. The other counters carry on across replacements. */
    long restarts();

    /** Returns the number of its calls that lasted over the stall threshold. */
    long stalls();

    /** Returns the CPU that the kernel confirmed the worker's pin to, or nothing if it is not pinned. */
    OptionalInt cpu();
}
