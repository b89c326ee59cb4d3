package io.awp.bench.turn;

import java.io.Serializable;
import java.util.Objects;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one turn.
 *
 * @param latencies in nanoseconds, for an open loop
 * @param idleShare the part of a core that the idle contender used afterwards, if that was measured
 */
public record Score(
        double framesPerSecond,
        @Nullable Histogram latencies,
        @Nullable Double idleShare) implements Serializable {

    public double latencyAt(double percentile) {
        return (double) Objects.requireNonNull(latencies).getValueAtPercentile(percentile);
    }
}
