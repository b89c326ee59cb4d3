package io.awp.internal.pool;

import io.awp.HotKey;
import io.awp.PoolMetrics;
import io.awp.RejectedException;
import io.awp.ShardMetrics;
import io.awp.ThreadMetrics;
import io.awp.WorkerMetrics;
import io.awp.internal.config.Pinning;
import io.awp.internal.conflation.ConflatedSource;
import io.awp.internal.dispatch.EventLoop;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerCounters;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerThread;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.metrics.Distribution;
import io.awp.internal.metrics.KeyCounts;
import io.awp.internal.metrics.KeyShare;
import io.awp.internal.metrics.PoolSnapshot;
import io.awp.internal.metrics.Samples;
import io.awp.internal.metrics.ShardSnapshot;
import io.awp.internal.metrics.ThreadSnapshot;
import io.awp.internal.metrics.WorkerSnapshot;
import io.awp.internal.shard.RingChain;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardCounters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a pool's counters into a snapshot. */
final class MetricsCollector {
    private MetricsCollector() {}

    static PoolMetrics collect(WorkerGroup group) {
        PoolContext context = group.context();
        List<ShardMetrics> shards = new ArrayList<>();
        List<WorkerMetrics> workers = new ArrayList<>();
        Map<RejectedException.Reason, Long> rejections = new EnumMap<>(RejectedException.Reason.class);
        long callbackErrors = context.notifier().callbackErrors();
        for (ShardWorkers shard : group.shards()) {
            for (Worker worker : shard.workers()) {
                workers.add(worker(worker));
                callbackErrors += worker.counters().callbackErrors();
            }
            shards.add(shard(shard));
            for (RejectedException.Reason reason : RejectedException.Reason.values()) {
                rejections.merge(reason, shard.shard().counters().rejections(reason), Long::sum);
            }
        }
        return new PoolSnapshot(
                context.config().name(),
                callbackErrors,
                context.notifier().droppedEvents(),
                Map.copyOf(rejections),
                context.keys().size(),
                context.keys().limit(),
                List.copyOf(shards),
                List.copyOf(workers),
                context.config().threadless() ? List.of() : threads(group, workers));
    }

    /** The table, and then the stack of each thread that still runs. */
    static String dump(WorkerGroup group) {
        StringBuilder text = new StringBuilder(collect(group).toString());
        Map<Thread, List<String>> running = new LinkedHashMap<>();
        for (Worker worker : group.workers()) {
            EventLoop loop = worker.seat().loop();
            if (loop != null && !worker.instance().isAbandoned()) {
                running.computeIfAbsent(loop.thread(), thread -> new ArrayList<>())
                        .add("worker " + worker.index());
            }
        }
        for (WorkerThread thread : group.threads()) {
            Worker abandoned = thread.abandonedWorker();
            if (abandoned != null && !thread.hasEnded()) {
                running.put(thread.thread(), List.of("abandoned worker " + abandoned.index()));
            }
        }
        running.forEach(
                (thread, names) -> text.append("\n\n").append(CallSnapshot.of(String.join(", ", names), thread, null)));
        return text.toString();
    }

    private static WorkerMetrics worker(Worker worker) {
        WorkerCounters counters = worker.counters();
        Samples samples = counters.samples();
        int cpu = worker.seat().cpu();
        return new WorkerSnapshot(
                worker.index(),
                worker.shard().index(),
                worker.seat().thread(),
                worker.seat().state(),
                worker.processed(),
                counters.errors(),
                counters.restarts(),
                counters.stalls(),
                counters.moves(),
                counters.parks(),
                worker.shard().counters().wakeups(),
                Duration.ofNanos(worker.busyNanos()),
                Duration.ofNanos(worker.nanosSinceProgress()),
                samples == null ? Distribution.EMPTY : samples.queueDelay().snapshot(),
                samples == null ? Distribution.EMPTY : samples.handlerTime().snapshot(),
                counters.budgetViolations(),
                worker.emitter().waiting(),
                cpu == Pinning.UNPINNED ? OptionalInt.empty() : OptionalInt.of(cpu));
    }

    private static ShardMetrics shard(ShardWorkers unit) {
        Shard shard = unit.shard();
        List<Worker> workers = unit.workers();
        RingChain rings = shard.rings();
        ShardCounters counters = shard.counters();
        ConflatedSource conflation = workers.get(0).source(ConflatedSource.class);
        long submitted = unit.submitted();
        // Read second, so that the depth may be too low by what was finished meanwhile, but never over capacity.
        long depth = Math.max(0, submitted - unit.finished());
        long depthBytes = rings.depthBytes();
        counters.sawDepth(depthBytes);
        return new ShardSnapshot(
                shard.index(),
                shard.state(),
                submitted,
                conflation == null ? 0 : conflation.replaced(),
                depth,
                depthBytes,
                counters.maxDepthBytes(),
                rings.current().capacity(),
                counters.fullRejections(),
                counters.blocks(),
                Duration.ofNanos(counters.blockedNanos()),
                hottest(workers, Samples::keys),
                hottest(workers, Samples::costs));
    }

    private static List<HotKey> hottest(List<Worker> workers, Function<Samples, KeyCounts> by) {
        return KeyShare.hottest(workers.stream()
                .flatMap(worker -> Stream.ofNullable(worker.counters().samples()))
                .map(by));
    }

    private static List<ThreadMetrics> threads(WorkerGroup group, List<WorkerMetrics> workers) {
        int[] counts = new int[group.slots().size()];
        workers.forEach(worker -> counts[worker.thread()]++);
        return group.slots().stream()
                .<ThreadMetrics>map(slot -> new ThreadSnapshot(
                        slot.index(), counts[slot.index()], Duration.ofNanos(group.busyNanos(slot)), slot.busyShare()))
                .toList();
    }
}
