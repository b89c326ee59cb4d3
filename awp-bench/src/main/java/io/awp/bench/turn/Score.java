package io.awp.bench.turn;

import java.io.Serializable;
import java.util.Objects;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one turn.
 *
 * @param latencies in nanoseconds, for an open loop
 */
public record Score(double framesPerSecond, @Nullable Histogram latencies) implements Serializable {

    public long latencyAt(double percentile) {
        return Objects.requireNonNull(latencies).getValueAtPercentile(percentile);
    }
}
