package io.awp;

import io.awp.internal.metrics.ThreadSnapshot;
import java.time.Duration;

/**
 * One thread's part of an immutable {@link PoolMetrics} snapshot. A thread that replaces another, after a restart or a
 * rescue, has its index and carries on its figures. Any thread may read it.
 */
public sealed interface ThreadMetrics permits ThreadSnapshot {
    /** Returns the thread's index, from 0. */
    int index();

    /** Returns the number of workers whose {@link WorkerMetrics#thread()} it is. */
    int workerCount();

    /** Returns the time that it has spent on frames, tasks, ticks and agents' work. Spinning while idle is left out. */
    Duration busyTime();

    /** Returns the part of about the last second in which it was busy, from 0 to 1. */
    double busyShare();
}
