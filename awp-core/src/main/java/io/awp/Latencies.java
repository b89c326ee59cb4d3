package io.awp;

import io.awp.internal.metrics.Distribution;
import java.time.Duration;

/**
 * An immutable distribution of times, from an HdrHistogram. Values are accurate to 1%, and those over an hour count as
 * an hour. An empty one gives zero for everything. Any thread may read it.
 */
public sealed interface Latencies permits Distribution {

    /** Returns the number of times that were measured. */
    long count();

    /** Returns the time that a percentage, from 0 to 100, of the measurements did not exceed. */
    Duration percentile(double percent);

    /** Returns the mean time. */
    Duration mean();

    /** Returns the longest time that was measured. */
    Duration max();

    /**
     * Returns what was measured after an earlier snapshot of the same distribution.
     *
     * @throws IllegalArgumentException if that holds measurements that this does not
     */
    Latencies since(Latencies earlier);
}
