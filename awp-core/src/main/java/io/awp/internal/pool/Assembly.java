package io.awp.internal.pool;

import io.awp.ErrorHandler;
import io.awp.HandlerFactory;
import io.awp.PoolListener;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.routing.ShardMap;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Inlet;
import io.awp.internal.shard.InletSetup;
import io.awp.internal.shard.Shard;
import io.awp.internal.supervision.CallerDriver;
import io.awp.internal.supervision.Rules;
import io.awp.internal.supervision.Supervisor;
import io.awp.internal.supervision.Threads;
import io.awp.internal.worker.CpuAffinity;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Extras;
import io.awp.internal.worker.Pinning;
import io.awp.internal.worker.RateLimitedLog;
import io.awp.internal.worker.WorkerSetup;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a builder's settings into a running pool. The pool keeps no reference to the builder. */
final class Assembly {
    private static final AtomicInteger POOLS = new AtomicInteger();

    private final PoolBuilder settings;
    private final String name;
    private final int shardCount;

    /** Set before any worker runs. */
    private final AtomicReference<@Nullable Pool> made = new AtomicReference<>();

    Assembly(PoolBuilder settings) {
        this.settings = settings;
        this.name = settings.name != null ? settings.name : "awp-" + POOLS.incrementAndGet();
        this.shardCount = settings.workers / settings.workersPerShard;
    }

    Pool start() {
        Rules rules = rules();
        Parts parts = build(false);
        Supervisor supervisor = new Supervisor(name, parts.crews(), parts.claims(), rules);
        Pool pool = new Pool(parts, supervisor);
        made.set(pool);
        supervisor.start(settings.shutdownTimeout);
        return pool;
    }

    CallerPool startThreadless() {
        Checks.require(
                settings.threadSetting == null,
                settings.threadSetting + " is set, but a threadless pool has no threads for it to apply to");
        Checks.require(
                settings.workersPerShard == 1,
                "workersPerShard is " + settings.workersPerShard + ", but a threadless pool allows 1");
        Parts parts = build(true);
        CallerDriver driver = new CallerDriver(name, parts.crews(), listener());
        CallerPool pool = new CallerPool(parts, driver);
        made.set(pool);
        driver.start();
        return pool;
    }

    private Parts build(boolean threadless) {
        HandlerFactory handlers = settings.handlers;
        if (handlers == null) {
            throw new IllegalArgumentException("no handler is set; call handler or handlerFactory before start");
        }
        checkWorkers();
        KeyTable keys = new KeyTable(
                new ShardMap(
                        shardCount,
                        settings.broadcastWorkers / settings.workersPerShard,
                        settings.broadcastFeeds,
                        settings.router),
                settings.maxKeys);
        // A local, so that the pool does not retain this object and the builder.
        AtomicReference<@Nullable Pool> pool = made;
        WorkerSetup setup = new WorkerSetup(
                name,
                () -> Objects.requireNonNull(pool.get()),
                keys,
                handlers,
                errorHandler(threadless),
                settings.errorPolicy,
                settings.waiting,
                pinning(),
                settings.timestamps,
                new Extras(
                        settings.timing,
                        nanosOrNever(settings.handlerBudget),
                        nanosOrNever(settings.tickInterval),
                        settings.agents,
                        threadless),
                new RateLimitedLog(name));
        List<Crew> crews = allocateShards().stream()
                .map(shard -> new Crew(shard, settings.workersPerShard, setup))
                .toList();
        InletSetup inletSetup = new InletSetup(
                settings.ringMode, settings.timestamps, settings.timing, shardCount, new ClaimRegistry());
        List<Inlet> inlets =
                crews.stream().map(crew -> new Inlet(crew.shard(), inletSetup)).toList();
        return new Parts(name, keys, inlets, inletSetup.claims(), crews, settings.shutdownTimeout);
    }

    private static long nanosOrNever(@Nullable Duration duration) {
        return duration == null ? Extras.NEVER : Threads.nanos(duration);
    }

    private void checkWorkers() {
        int perShard = settings.workersPerShard;
        Checks.require(
                perShard == 1 || settings.ringMode.isMultiConsumer(),
                "workersPerShard is " + perShard + ", but ringMode " + settings.ringMode
                        + " allows 1; use SPMC or MPMC");
        Checks.require(
                settings.workers % perShard == 0,
                "workers is " + settings.workers + ", but must be a multiple of workersPerShard, " + perShard);
        Checks.require(
                settings.broadcastWorkers < settings.workers,
                "broadcastFeeds takes " + settings.broadcastWorkers + " of " + settings.workers
                        + " workers, but must leave at least 1; raise workers");
        Checks.require(
                settings.broadcastWorkers % perShard == 0,
                "broadcastFeeds takes " + settings.broadcastWorkers
                        + " workers, but must take a multiple of workersPerShard, " + perShard);
    }

    private Rules rules() {
        long threshold = Threads.nanos(settings.stallThreshold);
        Duration chosen = settings.supervisorInterval;
        long interval =
                chosen != null ? Threads.nanos(chosen) : Math.min(threshold / 10, TimeUnit.MILLISECONDS.toNanos(100));
        Checks.require(
                interval <= threshold / 2,
                "supervisorInterval is " + chosen + ", but must be at most half the stallThreshold of "
                        + settings.stallThreshold);
        return new Rules(
                settings.supervised,
                interval,
                threshold,
                Threads.nanos(Objects.requireNonNullElse(settings.stallGrace, settings.stallThreshold)),
                settings.stallPolicy,
                settings.maxRestarts,
                Threads.nanos(settings.restartWindow),
                settings.maxAbandonedThreads,
                listener(),
                settings.threadFactory);
    }

    private PoolListener listener() {
        return Objects.requireNonNullElse(
                settings.listener,
                event -> RateLimitedLog.write(
                        event.toString(),
                        event.call().isPresent() ? null : event.cause().orElse(null)));
    }

    private ErrorHandler errorHandler(boolean threadless) {
        if (settings.errorHandler != null) {
            return settings.errorHandler;
        }
        if (threadless) {
            return (frame, rethrown) -> {};
        }
        RateLimitedLog log = new RateLimitedLog(name);
        return (frame, error) -> log.warn(() -> "the handler failed on " + frame, error);
    }

    private Pinning pinning() {
        List<Integer> cpus = settings.cpus;
        if (settings.pinAutomatically) {
            try {
                cpus = CpuAffinity.allowedCpus();
            } catch (IllegalStateException e) {
                if (!settings.pinBestEffort) {
                    throw e;
                }
                return new Pinning(cpus, true, e);
            }
        }
        return new Pinning(cpus, settings.pinBestEffort, null);
    }

    private List<Shard> allocateShards() {
        try {
            return IntStream.range(0, shardCount)
                    .mapToObj(i -> new Shard(
                            name, i, settings.ringMode, settings.ringBytes, settings.timing, settings.workersPerShard))
                    .toList();
        } catch (IllegalStateException e) {
            throw new IllegalStateException(
                    "pool " + name + " needs " + (long) shardCount * RingMemory.footprint(settings.ringBytes)
                            + " bytes of direct memory for " + shardCount + " rings of " + settings.ringBytes
                            + " bytes; lower ringBytes or workers, or raise -XX:MaxDirectMemorySize",
                    e.getCause());
        }
    }
}
