package io.awp.bench.report;

import io.awp.bench.report.Standing.Role;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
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

    /** A row that is judged at this percentile or above takes turns of seconds. Only such a row shows its tail. */
    public static final double TAIL = 99;

    boolean timesLatency() {
        return percentile != null;
    }

    boolean timesTail() {
        return percentile != null && percentile >= TAIL;
    }

    /** The contender that the others are held against. */
    Standing subject() {
        return standings.get(0);
    }

    /** The best peer with its best pause, which may be none. */
    Optional<Standing> bestPeer() {
        return best(Role::isPeer);
    }

    Optional<Standing> bestShippedPeer() {
        return best(role -> role == Role.SHIPPED_PEER);
    }

    /** Whether a peer is the best of those with a pause, or of those without. */
    public boolean leadsItsKind(Standing peer) {
        return best(role -> role == peer.role()).filter(peer::equals).isPresent();
    }

    /** One peer is the best over all rounds. Taking each round's best would credit the peers with their luck. */
    private Optional<Standing> best(Predicate<Role> among) {
        return standings.stream()
                .filter(peer -> among.test(peer.role()) && playedAll(peer))
                .min(Comparator.comparingDouble(peer ->
                        (timesLatency() ? -1 : 1) * ratio(subject(), peer).median()));
    }

    boolean playedAll(Standing standing) {
        return standing.turns().size() == handOffNanos.size();
    }

    /** One contender's rate, or its latency, over another's. */
    Spread ratio(Standing one, Standing other) {
        return ratio(one, other, rounds());
    }

    /** The subject's ratio in the rounds that found the cores far apart. The other must have played one of them. */
    Spread farRatio(Standing other) {
        return ratio(subject(), other, farRounds());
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

    private Spread ratio(Standing one, Standing other, IntStream rounds) {
        return Spread.of(rounds.filter(round -> round < other.turns().size())
                .mapToDouble(round ->
                        merit(one.turns().get(round)) / merit(other.turns().get(round))));
    }
}
