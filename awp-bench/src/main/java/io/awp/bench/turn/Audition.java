package io.awp.bench.turn;

import io.awp.bench.contenders.Setup;
import io.awp.bench.work.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the best of a peer's set-ups, and answers with its index. It runs in a JVM that is then thrown away, so that
 * the losers leave no trace in the compiler's profiles.
 *
 * @param percentile the latency that counts, in an open loop
 */
public record Audition(Workload work, List<Setup> choices, double percentile, long nanos) implements Job<Integer> {
    private static final int PASSES = 3;

    @Override
    public Integer run() throws InterruptedException {
        for (Setup setup : choices) {
            merit(setup);
        }
        double[] totals = new double[choices.size()];
        List<Integer> left =
                new ArrayList<>(IntStream.range(0, choices.size()).boxed().toList());
        for (int pass = 0; pass < PASSES; pass++) {
            for (int choice : left) {
                totals[choice] += Math.log(merit(choices.get(choice)));
            }
            left.sort(Comparator.comparingDouble(choice -> -totals[choice]));
            // The worst third drops out, which leaves more time for the close ones.
            left = left.subList(0, left.size() - left.size() / 3);
        }
        return left.get(0);
    }

    /** The better of two short turns counts: the first may have touched new pages, or met the compiler. */
    private double merit(Setup setup) throws InterruptedException {
        try (Driver driver = new Driver(work, setup)) {
            return Math.max(merit(driver.turn(nanos)), merit(driver.turn(nanos)));
        }
    }

    private double merit(Score score) {
        return work.traffic().isPaced() ? 1.0 / Math.max(1, score.latencyAt(percentile)) : score.framesPerSecond();
    }
}
