package io.awp.bench.report;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A comparison's measurements. Ratios are taken within a round, since the machine may change from one to the next.
 *
 * @param percentile the latency that ratios are of, or null if they are of rates
 * @param handOffNanos for each round, the time that a cache line took between the first two CPUs
 */
public record Outcome(@Nullable Double percentile, List<Standing> standings, List<Double> handOffNanos) {
    /** A slower hand-off than this means that the cores share no cache. */
    static final int FAR_NANOS = 80;

    boolean timesLatency() {
        return percentile != null;
    }

    /** The contender that the others are held against. */
    Standing subject() {
        return standings.get(0);
    }

    /** One peer is the best over all rounds. Taking each round's best would credit the peers with their luck. */
    Optional<Standing> bestPeer() {
        return standings.stream()
                .filter(Standing::peer)
                .min(Comparator.comparingDouble(
                        peer -> (timesLatency() ? -1 : 1) * ratio(peer).median()));
    }

    /** The subject's rate, or its latency, over another's. */
    Spread ratio(Standing other) {
        return ratio(other, rounds(), this::merit);
    }

    Spread latencyRatio(Standing other, double at) {
        return ratio(other, rounds(), turn -> turn.latencyAt(at));
    }

    /** The ratio in the rounds that found the cores far apart, of which there must be one. */
    Spread farRatio(Standing other) {
        return ratio(other, farRounds(), this::merit);
    }

    IntStream farRounds() {
        return rounds().filter(round -> handOffNanos.get(round) > FAR_NANOS);
    }

    private IntStream rounds() {
        return IntStream.range(0, handOffNanos.size());
    }

    private double merit(Standing.Turn turn) {
        return percentile == null ? turn.framesPerSecond() : turn.latencyAt(percentile);
    }

    private Spread ratio(Standing other, IntStream rounds, ToDoubleFunction<Standing.Turn> measure) {
        return Spread.of(rounds.mapToDouble(
                round -> measure.applyAsDouble(subject().turns().get(round))
                        / measure.applyAsDouble(other.turns().get(round))));
    }
}
