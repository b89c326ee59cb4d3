package io.awp.micrometer;

import io.awp.Latencies;
import io.awp.PoolMetrics;
import io.awp.WorkerMetrics;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The snapshots behind one registry's meters. A registry does not say when a scrape begins, so a burst of reads counts
 * as one, and shares a snapshot.
 */
final class Readings {
    private static final long BURST_GAP = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_AGE = TimeUnit.SECONDS.toNanos(1);
    private static final long WINDOW = TimeUnit.MINUTES.toNanos(1);
    private static final long WINDOW_STEP = WINDOW / 4;

    private record Reading(PoolMetrics metrics, long nanos) {}

    private final Supplier<PoolMetrics> source;
    private final Clock clock;

    /** Oldest first. The first is where the window starts, and the others will be in turn. */
    private final List<Reading> starts = new ArrayList<>();

    private Reading latest;
    private long lastRead;

    Readings(Supplier<PoolMetrics> source, Clock clock) {
        this.source = source;
        this.clock = clock;
        latest = new Reading(source.get(), clock.monotonicTime());
        starts.add(latest);
        lastRead = latest.nanos() - BURST_GAP;
    }

    synchronized PoolMetrics current() {
        long now = clock.monotonicTime();
        if (now - lastRead >= BURST_GAP || now - latest.nanos() >= MAX_AGE) {
            latest = new Reading(source.get(), clock.monotonicTime());
            now = latest.nanos();
            slideWindow();
        }
        lastRead = now;
        return latest.metrics();
    }

    /** Returns what a worker measured in the window. */
    synchronized Latencies recent(int worker, Function<WorkerMetrics, Latencies> times) {
        Latencies all = times.apply(current().workers().get(worker));
        return all.since(times.apply(starts.get(0).metrics().workers().get(worker)));
    }

    private void slideWindow() {
        if (latest.nanos() - starts.get(starts.size() - 1).nanos() >= WINDOW_STEP) {
            starts.add(latest);
        }
        while (starts.size() > 1 && latest.nanos() - starts.get(1).nanos() >= WINDOW) {
            starts.remove(0);
        }
    }
}
