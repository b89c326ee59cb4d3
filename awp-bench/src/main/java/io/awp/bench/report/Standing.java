package io.awp.bench.report;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One contender's best set-up, and its turn in each round that it played.
 *
 * @param idleShare the share of a core that it uses with no traffic, in a row whose threads wait
 * @param lightP90Nanos its latency at a light rate, in a closed loop whose threads wait
 */
public record Standing(
        String name,
        Role role,
        String setup,
        @Nullable Double idleShare,
        @Nullable Long lightP90Nanos,
        List<Turn> turns) {

    /** What a contender is to its row. */
    public enum Role {
        /** A peer with no pause. */
        SHIPPED_PEER,
        /** A peer that pauses behind a saturating producer, as AWP does. */
        PACED_PEER,
        /** Another way to run AWP, which the summary also holds against the peers. */
        VARIANT,
        /** The row's subject, or a point of reference. */
        OTHER;

        public boolean isPeer() {
            return this == SHIPPED_PEER || this == PACED_PEER;
        }
    }

    /** The percentiles that are saved. */
    static final List<Double> PERCENTILES =
            List.of(0.0, 25.0, 50.0, 75.0, 90.0, 95.0, 98.0, 99.0, 99.5, 99.8, 99.9, 99.95, 99.99, 100.0);

    /** One turn's rate and, in an open loop, its latencies by percentile. */
    public record Turn(double framesPerSecond, Map<Double, Long> latencyNanos) {
        public static Turn of(double framesPerSecond, @Nullable Histogram latencies) {
            Map<Double, Long> nanos = new TreeMap<>();
            if (latencies != null) {
                PERCENTILES.forEach(percentile -> nanos.put(percentile, latencies.getValueAtPercentile(percentile)));
            }
            return new Turn(framesPerSecond, nanos);
        }

        double latencyAt(double percentile) {
            return (double) Math.max(1, Objects.requireNonNull(latencyNanos.get(percentile)));
        }
    }

    Spread rate() {
        return Spread.of(turns.stream().mapToDouble(Turn::framesPerSecond));
    }

    /** The median over the turns, as pooling them would mix placements. The 100th is the worst of all turns. */
    double latencyAt(double percentile) {
        DoubleStream values = turns.stream().mapToDouble(turn -> turn.latencyAt(percentile));
        return percentile == 100
                ? values.max().orElseThrow()
                : Spread.of(values).median();
    }
}
