package io.awp.bench.probe;

import io.awp.WorkerMetrics;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Spread;
import io.awp.bench.turn.Job;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Saturates two workers that start on the same one of two threads. Each round times how long the supervisor takes to
 * part them, and holds the rate from then on against that of the same pool without balancing. A round needs new pools,
 * and the JVM is never frozen, as the supervisor goes by the clock.
 */
public record Balancing(List<Integer> cpus, int rounds, Duration window) implements Job<List<Figure>> {
    private static final int WORKERS = 4;
    private static final int FIRST = 0;
    private static final int SECOND = 2;
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Work for many naps, so that the feeder can sleep and leave both CPUs to the pool. */
    private static final int BACKLOG = 2_000;

    private static final int NAP_MILLIS = 5;

    @Override
    public List<Figure> run() throws InterruptedException {
        // Warms the JVM.
        unbalancedRate();
        double[] apartMillis = new double[rounds];
        double[] balanced = new double[rounds];
        double[] unbalanced = new double[rounds];
        long mostMoves = 0;
        for (int round = 0; round < rounds; round++) {
            try (BusyPool pool = new BusyPool(WORKERS, cpus, true)) {
                apartMillis[round] = millisUntilApart(pool);
                balanced[round] = rate(pool);
                mostMoves = Math.max(mostMoves, pool.metrics().moves());
            }
            unbalanced[round] = unbalancedRate();
        }
        return List.of(
                Figure.of(
                        "Rounds, of " + rounds + ", in which they were parted",
                        Arrays.stream(apartMillis)
                                .filter(millis -> millis < PATIENCE.toMillis())
                                .count()),
                Figure.of("Time until they are apart, ms", Spread.of(Arrays.stream(apartMillis)), 0),
                Figure.of(
                        "The longest such time, ms",
                        Arrays.stream(apartMillis).max().orElseThrow(),
                        0),
                Figure.of("Most moves in a round", mostMoves),
                Figure.of("Frames a second from then on", Spread.of(Arrays.stream(balanced)), 0),
                Figure.of(
                        "That rate over the rate without balancing",
                        Spread.of(IntStream.range(0, rounds).mapToDouble(round -> balanced[round] / unbalanced[round])),
                        2));
    }

    private double unbalancedRate() throws InterruptedException {
        try (BusyPool pool = new BusyPool(WORKERS, cpus, false)) {
            feed(pool);
            return rate(pool);
        }
    }

    /** Gives up after {@link #PATIENCE}. */
    private static double millisUntilApart(BusyPool pool) throws InterruptedException {
        if (areApart(pool)) {
            throw new IllegalStateException("workers " + FIRST + " and " + SECOND + " started on different threads");
        }
        long began = System.nanoTime();
        while (!areApart(pool) && System.nanoTime() - began < PATIENCE.toNanos()) {
            feed(pool);
        }
        return (System.nanoTime() - began) / 1e6;
    }

    private static boolean areApart(BusyPool pool) {
        List<WorkerMetrics> workers = pool.metrics().workers();
        return workers.get(FIRST).thread() != workers.get(SECOND).thread();
    }

    private double rate(BusyPool pool) throws InterruptedException {
        long before = pool.handled(FIRST) + pool.handled(SECOND);
        long began = System.nanoTime();
        while (System.nanoTime() - began < window.toNanos()) {
            feed(pool);
        }
        return (pool.handled(FIRST) + pool.handled(SECOND) - before) * 1e9 / (System.nanoTime() - began);
    }

    private static void feed(BusyPool pool) throws InterruptedException {
        pool.sendUpTo(FIRST, pool.handled(FIRST) + BACKLOG);
        pool.sendUpTo(SECOND, pool.handled(SECOND) + BACKLOG);
        Thread.sleep(NAP_MILLIS);
    }
}
