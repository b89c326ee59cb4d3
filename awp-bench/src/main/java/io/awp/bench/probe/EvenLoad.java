package io.awp.bench.probe;

import io.awp.PoolMetrics;
import io.awp.bench.report.Figure;
import io.awp.bench.turn.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Counts the moves while every worker has the same load, which is heavy enough for the supervisor to care. */
public record EvenLoad(List<Integer> cpus, Duration length) implements Job<List<Figure>> {
    private static final int WORKERS_PER_THREAD = 4;
    private static final double BUSY_SHARE = 0.75;

    @Override
    public List<Figure> run() throws InterruptedException {
        int workers = WORKERS_PER_THREAD * cpus.size();
        double gapNanos = WORKERS_PER_THREAD * BusyPool.FRAME_NANOS / BUSY_SHARE;
        try (BusyPool pool = new BusyPool(workers, cpus, true)) {
            long began = System.nanoTime();
            for (long elapsed = 0; elapsed < length.toNanos(); elapsed = System.nanoTime() - began) {
                for (int worker = 0; worker < workers; worker++) {
                    pool.sendUpTo(worker, (long) (elapsed / gapNanos));
                }
                Thread.sleep(1);
            }
            PoolMetrics metrics = pool.metrics();
            double nanos = (double) (System.nanoTime() - began);
            List<Figure> figures = new ArrayList<>();
            figures.add(Figure.of("Moves", metrics.moves()));
            metrics.threads()
                    .forEach(thread -> figures.add(Figure.of(
                            "Thread " + thread.index() + " was busy, %",
                            100 * (thread.busyTime().toNanos() / nanos),
                            0)));
            return figures;
        }
    }
}
