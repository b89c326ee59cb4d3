package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.turn.Score;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A row's measurements.
 *
 * @param handOffNanos for each round, the time that a cache line took between the first two CPUs
 */
record Outcome(Row row, List<Standing> standings, List<Double> handOffNanos) {

    /** One entry's best set-up, and its score in each round. */
    record Standing(Row.Entry entry, Setup setup, List<Score> scores) {

        Spread rate() {
            return Spread.of(scores.stream().mapToDouble(Score::framesPerSecond));
        }

        /** The median over the turns, as pooling them would mix placements. The 100th is the worst of all turns. */
        double latencyAt(double percentile) {
            DoubleStream turns = scores.stream().mapToDouble(score -> score.latencyAt(percentile));
            return percentile == 100
                    ? turns.max().orElseThrow()
                    : Spread.of(turns).median();
        }

        OptionalDouble idleShare() {
            return scores.stream()
                    .map(Score::idleShare)
                    .filter(Objects::nonNull)
                    .mapToDouble(Double::doubleValue)
                    .average();
        }
    }

    boolean isLatency() {
        return row.work().traffic().isPaced();
    }

    /** The first entry's rate, or its median latency, over another's. */
    double ratioIn(int round, Standing other) {
        return ratioIn(round, other, isLatency() ? score -> score.latencyAt(50) : Score::framesPerSecond);
    }

    private double ratioIn(int round, Standing other, ToDoubleFunction<Score> measure) {
        return measure.applyAsDouble(standings.get(0).scores().get(round))
                / measure.applyAsDouble(other.scores().get(round));
    }

    /** Ratios are taken within a round, since the machine may change from one round to the next. */
    Spread ratio(Standing other) {
        return Spread.of(rounds().mapToDouble(round -> ratioIn(round, other)));
    }

    Spread p99Ratio(Standing other) {
        return Spread.of(rounds().mapToDouble(round -> ratioIn(round, other, score -> score.latencyAt(99))));
    }

    IntStream rounds() {
        return IntStream.range(0, handOffNanos.size());
    }
}
