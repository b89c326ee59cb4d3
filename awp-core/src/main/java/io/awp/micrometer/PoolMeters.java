package io.awp.micrometer;

import io.awp.Latencies;
import io.awp.PoolMetrics;
import io.awp.RejectedException.Reason;
import io.awp.ShardMetrics;
import io.awp.ThreadMetrics;
import io.awp.WorkerMetrics;
import io.awp.WorkerPool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * Publishes a pool's {@link PoolMetrics} as meters named {@code awp.*}, tagged by pool, shard, worker and thread, and
 * never by key: {@code new PoolMeters(pool).bindTo(registry)}.
 *
 * <p>The meters of one scrape share a snapshot, which is at most a second old. Percentiles and maxima cover about the
 * last minute, and are NaN if no frame was timed in it.
 *
 * <p>The registry does not keep a closed pool in memory. Once the pool has been collected, its gauges are NaN and its
 * counters stay as they were last read. Binding a pool replaces the meters of any earlier one of the same name, so
 * pools that run together need different names. Any thread may bind it, and read its meters. It is for Micrometer 1.
 */
@SuppressWarnings("exports") // Micrometer is optional, so the module cannot require it transitively.
public final class PoolMeters implements MeterBinder {
    private final WorkerPool pool;

    /** Makes a binder, which any thread may bind to any number of registries. */
    public PoolMeters(WorkerPool pool) {
        this.pool = Objects.requireNonNull(pool, "pool");
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        removeEarlierMeters(registry);
        WeakReference<WorkerPool> weak = new WeakReference<>(pool);
        Readings readings = new Readings(
                () -> Objects.requireNonNull(weak.get()).metrics(),
                registry.config().clock());
        Tags tags = Tags.of("pool", pool.name());
        bindPool(new Scope<>(registry, pool, tags, readings::current));
        PoolMetrics layout = pool.metrics();
        for (ThreadMetrics thread : layout.threads()) {
            int index = thread.index();
            Tags own = tags.and("thread", Integer.toString(index));
            bindThread(new Scope<>(
                    registry, pool, own, () -> readings.current().threads().get(index)));
        }
        for (ShardMetrics shard : layout.shards()) {
            int index = shard.index();
            Tags own = tags.and("shard", Integer.toString(index));
            bindShard(new Scope<>(
                    registry, pool, own, () -> readings.current().shards().get(index)));
        }
        for (WorkerMetrics worker : layout.workers()) {
            int index = worker.index();
            Tags own = tags.and("shard", Integer.toString(worker.shard()), "worker", Integer.toString(index));
            bindWorker(new Scope<>(
                    registry, pool, own, () -> readings.current().workers().get(index)));
            bindTimes(
                    new Scope<>(registry, pool, own, () -> readings.recent(index, WorkerMetrics::queueDelay)),
                    "awp.queue.delay",
                    "Recent time from a frame's commit to its call");
            bindTimes(
                    new Scope<>(registry, pool, own, () -> readings.recent(index, WorkerMetrics::handlerTime)),
                    "awp.handler.time",
                    "Recent length of a handler call");
        }
    }

    /** A registry would otherwise keep the meters of an earlier pool of this name, and ignore the new ones. */
    private void removeEarlierMeters(MeterRegistry registry) {
        registry.getMeters().stream()
                .filter(meter -> meter.getId().getName().startsWith("awp."))
                .filter(meter -> pool.name().equals(meter.getId().getTag("pool")))
                .forEach(registry::remove);
    }

    private static void bindPool(Scope<PoolMetrics> pool) {
        String refused = "Submits and claims that were rejected";
        pool.tagged("reason", "full").counter("awp.rejections", refused, PoolMetrics::fullRejections);
        for (Reason reason : Reason.values()) {
            pool.tagged("reason", reason.name().toLowerCase(Locale.ROOT))
                    .counter("awp.rejections", refused, metrics -> (double) metrics.rejections(reason));
        }
        pool.counter(
                "awp.callback.errors", "Throws from callbacks other than the handler", PoolMetrics::callbackErrors);
        pool.counter("awp.events.dropped", "Events that the listener missed", PoolMetrics::droppedEvents);
        pool.gauge("awp.keys", "Keys that hold an id", PoolMetrics::keyCount);
        pool.gauge("awp.max.keys", "The most keys that may hold an id", PoolMetrics::maxKeys);
        pool.gauge("awp.skew", "The busiest shard's frames over the mean, since the start", PoolMetrics::skew);
    }

    private static void bindThread(Scope<ThreadMetrics> thread) {
        thread.timeCounter("awp.thread.busy", "Time spent on the workers' turns", ThreadMetrics::busyTime);
        thread.gauge("awp.thread.busy.share", "The busy part of the last second", ThreadMetrics::busyShare);
        thread.gauge("awp.thread.workers", "Workers on the thread", ThreadMetrics::workerCount);
    }

    private static void bindShard(Scope<ShardMetrics> shard) {
        shard.counter("awp.submitted", "Frames accepted", ShardMetrics::submitted);
        shard.counter("awp.conflated", "Frames that replaced a pending one", ShardMetrics::conflated);
        shard.counter("awp.producer.blocks", "Waits for room", ShardMetrics::producerBlocks);
        shard.timeCounter("awp.producer.blocked", "Time spent in waits for room", ShardMetrics::blockedTime);
        shard.gauge("awp.depth", "Frames accepted and not yet finished", ShardMetrics::depth);
        shard.gauge("awp.depth.bytes", "Ring space in use", ShardMetrics::depthBytes);
        shard.gauge("awp.max.depth.bytes", "The most ring space ever seen in use", ShardMetrics::maxDepthBytes);
        shard.gauge("awp.ring.bytes", "The ring's size", ShardMetrics::ringBytes);
        shard.gauge("awp.shard.open", "1 if the shard takes frames", s -> s.state() == ShardMetrics.State.OPEN ? 1 : 0);
    }

    private static void bindWorker(Scope<WorkerMetrics> worker) {
        worker.counter("awp.processed", "Frames whose handler returned normally", WorkerMetrics::processed);
        worker.counter("awp.errors", "Frames that went to the error handler", WorkerMetrics::errors);
        worker.counter("awp.restarts", "Replacements of the worker", WorkerMetrics::restarts);
        worker.counter("awp.stalls", "Calls over the stall threshold", WorkerMetrics::stalls);
        worker.counter("awp.budget.violations", "Calls over the handler budget", WorkerMetrics::budgetViolations);
        worker.counter("awp.moves", "Moves to another thread", WorkerMetrics::moves);
        worker.gauge("awp.emits.waiting", "Emitted frames that wait for room", WorkerMetrics::waitingEmits);
        worker.timeCounter("awp.worker.busy", "Time that its turns took", WorkerMetrics::busyTime);
        worker.gauge("awp.worker.thread", "The index of its thread", WorkerMetrics::thread);
        worker.counter("awp.parks", "Parks for want of frames", WorkerMetrics::parks);
        worker.counter("awp.wakeups", "Signals to wake the shard's workers", WorkerMetrics::wakeups);
        worker.gauge(
                "awp.worker.stalled",
                "1 if the worker's call is over the stall threshold",
                w -> w.state() == WorkerMetrics.State.STALLED ? 1 : 0);
        worker.timeGauge("awp.since.progress", "Time since a frame was finished", w ->
                (double) w.sinceProgress().toNanos());
    }

    private static void bindTimes(Scope<Latencies> scope, String name, String description) {
        for (String percent : List.of("50", "99", "99.9")) {
            double value = Double.parseDouble(percent);
            scope.tagged("percentile", percent)
                    .timeGauge(name, description, times -> nanos(times, times.percentile(value)));
        }
        scope.timeGauge(name + ".max", description + ", at most", times -> nanos(times, times.max()));
    }

    private static double nanos(Latencies times, Duration figure) {
        return times.count() == 0 ? Double.NaN : (double) figure.toNanos();
    }
}
