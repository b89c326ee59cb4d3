package io.awp.internal.pool;

import io.awp.ErrorHandler;
import io.awp.HandlerFactory;
import io.awp.PoolEvent;
import io.awp.StallPolicy;
import io.awp.Timing;
import io.awp.WorkerPool;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.CpuAffinity;
import io.awp.internal.config.CpuClaims;
import io.awp.internal.config.Layout;
import io.awp.internal.config.Pinning;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.PoolConfig.Purpose;
import io.awp.internal.config.Waiting;
import io.awp.internal.conflation.ConflationQueue;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.emit.Outbox;
import io.awp.internal.event.Log;
import io.awp.internal.feed.FeedDirectory;
import io.awp.internal.feed.Origins;
import io.awp.internal.keyed.KeyHandlers;
import io.awp.internal.playback.Resumption;
import io.awp.internal.recording.Recording;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.routing.ShardMap;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardMemory;
import io.awp.internal.supervision.CallerDriver;
import io.awp.internal.supervision.Driver;
import io.awp.internal.supervision.Supervisor;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** Checks a builder's settings together, and makes a pool of them. The pool keeps no reference to the builder. */
public final class PoolFactory {
    private static final AtomicInteger POOLS = new AtomicInteger();

    private final PoolBuilder settings;
    private final String name;
    private final boolean threadless;

    private final Purpose purpose;

    private PoolFactory(PoolBuilder settings, String name, boolean threadless, Purpose purpose) {
        this.settings = settings;
        this.name = name;
        this.threadless = threadless;
        this.purpose = purpose;
    }

    /** Starts the pool that the user asked for, after its warm-up if it has one. */
    static Pool start(PoolBuilder settings, boolean threadless) {
        String name = settings.name != null ? settings.name : "awp-" + POOLS.incrementAndGet();

        WarmUp.Settings warmUp = settings.warmUp;
        if (warmUp != null) {
            Checks.require(
                    !settings.sharedHandler,
                    "warmUp is set, but a shared handler cannot tell its frames from real ones; use handlerFactory");
            new WarmUp(warmUp, new PoolFactory(settings, name + "-warm-up", threadless, Purpose.WARM_UP)).run();
        }
        Pool pool = new PoolFactory(settings, name, threadless, Purpose.LIVE).create();
        if (settings.drainOnExit) {
            ExitHook.add(pool, settings.shutdownTimeout);
        }
        return pool;
    }

    /**
     * Assembles the threadless workers of a replay, which have not started. Of the builder it uses only the handlers.
     *
     * @param pool gives the pool that the handlers see
     */
    public static WorkerGroup assembleReplay(
            PoolBuilder handlers,
            String name,
            int shards,
            KeyTable keys,
            ErrorHandler errors,
            NanoClock clock,
            Supplier<WorkerPool> pool) {
        Checks.require(
                handlers.handlers != null,
                "no handler is set; call handler, handlerFactory or handlerPerKey before replay");
        PoolBuilder settings = new PoolBuilder()
                .workers(shards)
                .ringBytes(4096)
                .timing(Timing.OFF)
                .errorHandler(errors)
                .clock(clock);
        settings.handlers = handlers.handlers;
        settings.keyHandlers = handlers.keyHandlers;
        PoolFactory factory = new PoolFactory(settings, name, true, Purpose.REPLAY);
        return factory.assemble(factory.config(), keys, null, pool);
    }

    /** Starts a threadless scratch pool that takes a table's keys, and does nothing with its frames. */
    public static <P extends Pool> P startSink(
            String name, int shards, int ringBytes, KeyTable keys, BiFunction<WorkerGroup, CallerDriver, P> make) {
        PoolBuilder sink = new PoolBuilder()
                .workers(shards)
                .ringBytes(ringBytes)
                .timing(Timing.OFF)
                .handler(frame -> {});
        PoolFactory factory = new PoolFactory(sink, name, true, Purpose.REPLAY);
        AtomicReference<@Nullable Pool> made = new AtomicReference<>();
        WorkerGroup group = factory.assemble(factory.config(), keys, null, () -> Objects.requireNonNull(made.get()));
        CallerDriver driver = new CallerDriver(group);
        P pool = make.apply(group, driver);
        made.set(pool);
        driver.start();
        return pool;
    }

    /** Starts a tiny scratch pool that waits and shares threads as this one does, and has none of the user's code. */
    Pool createBare() {
        PoolBuilder bare =
                new PoolBuilder().ringBytes(4096).ringMode(settings.ringMode).handler(frame -> {});
        bare.workers = settings.threads == 0 || settings.threads == settings.workers ? 1 : 2;
        bare.threads = 1;
        bare.waiting = settings.waiting.custom() == null ? settings.waiting : Waiting.PARKING;
        return new PoolFactory(bare, name, threadless, Purpose.WARM_UP).create();
    }

    Pool create() {
        if (threadless) {
            Checks.require(
                    settings.threadSetting == null,
                    settings.threadSetting + " is set, but a threadless pool has no threads for it to apply to");
            Checks.require(
                    settings.workersPerShard == 1,
                    "workersPerShard is " + settings.workersPerShard + ", but a threadless pool allows 1");
        }
        Checks.require(
                settings.acceptFeeds == null || settings.ringMode.isMultiProducer(),
                "acceptFeeds makes a worker a producer of every shard, but ringMode is " + settings.ringMode
                        + "; use MPSC or MPMC");
        Checks.require(
                settings.acceptFeeds == null || !settings.acceptFeeds.equals(settings.recordTo),
                "acceptFeeds names the recording's directory, but needs one of its own");
        ResumeRules.check(settings);
        PoolConfig config = config();
        KeyTable keys = keyTable(config);
        Recording recording = claimRecording(config);
        try {
            return start(config, keys, recording);
        } catch (RuntimeException | Error e) {
            if (recording != null) {
                recording.discard(e);
            }
            throw e;
        }
    }

    private @Nullable Recording claimRecording(PoolConfig config) {
        if (settings.recordTo == null) {
            return null;
        }
        Checks.require(
                settings.workersPerShard == 1,
                "recordTo needs one worker for each shard, but workersPerShard is " + settings.workersPerShard);
        // A worker needs room for the largest conflated frame before it takes any, and must not need a segment for
        // each.
        int mostRoom = Math.max(RingMemory.maxPayload(settings.ringBytes), 2 * settings.conflatedPayload);
        return Recording.claim(
                new Recording.Settings(
                        settings.recordTo,
                        settings.recordLimit,
                        settings.recordBestEffort,
                        settings.resumes,
                        settings.snapshotEvery),
                config,
                mostRoom);
    }

    private Pool start(PoolConfig config, KeyTable keys, @Nullable Recording recording) {
        Resumption resumption = recording != null && settings.resumes ? new Resumption(recording, config, keys) : null;
        AtomicReference<@Nullable Pool> made = new AtomicReference<>();
        WorkerGroup group = assemble(config, keys, recording, () -> Objects.requireNonNull(made.get()));
        if (resumption != null) {
            resumption.plugInto(group);
        } else if (recording != null) {
            recording.start(group);
        }
        Driver driver = threadless ? new CallerDriver(group) : new Supervisor(group);
        Pool pool = driver instanceof CallerDriver caller ? new CallerPool(group, caller) : new Pool(group, driver);
        made.set(pool);
        if (recording != null) {
            driver.shutdown().beforeReport(recording::checkBeforeReport, recording::end);
        }
        FeedDirectory feeds = settings.acceptFeeds == null || purpose != Purpose.LIVE
                ? null
                : new FeedDirectory(
                        settings.acceptFeeds, group, resumption == null ? new Origins() : resumption.feedOrigins());
        if (feeds == null) {
            run(pool, recording, resumption);
        } else {
            driver.shutdown().alsoBeforeReport(feeds::close);
            feeds.startAfter(() -> run(pool, recording, resumption));
        }
        return pool;
    }

    private static void run(Pool pool, @Nullable Recording recording, @Nullable Resumption resumption) {
        pool.driver().start();
        if (resumption != null) {
            awaitReplay(resumption, pool);
        }
        if (recording != null) {
            recording.markStarted();
        }
        if (resumption != null) {
            resumption.release();
        }
    }

    private static void awaitReplay(Resumption resumption, Pool pool) {
        try {
            resumption.awaitReplay(pool.driver()::pollIfCallerIsWorker);
        } catch (RuntimeException | Error e) {
            try {
                pool.halt(Duration.ofSeconds(1));
            } catch (RuntimeException suppressed) {
                e.addSuppressed(suppressed);
            }
            throw e;
        }
    }

    private KeyTable keyTable(PoolConfig config) {
        Layout layout = config.layout();
        ShardMap shardMap = new ShardMap(
                layout.shards(),
                layout.broadcastWorkers() / layout.workersPerShard(),
                settings.broadcastFeeds,
                settings.router);
        if (!config.scratch()) {
            shardMap.misplacedKeys()
                    .forEach(warning -> Log.write(System.Logger.Level.WARNING, "pool " + name + ": " + warning, null));
        }
        return new KeyTable(shardMap, config.rings().maxKeys(), settings.conflatedFeeds);
    }

    /** The pool is set before any worker runs. */
    private WorkerGroup assemble(
            PoolConfig config, KeyTable keys, @Nullable Recording recording, Supplier<WorkerPool> pool) {
        WorkerGroup group = new WorkerGroup(PoolContext.of(config, keys, pool), allocateShards(config, recording));
        if (!settings.conflatedFeeds.isEmpty()) {
            ConflationQueue.install(group, settings.conflatedPayload);
        }
        if (settings.keyHandlers != null) {
            KeyHandlers.install(
                    group,
                    ResumeRules.checked(settings.keyHandlers, settings, recording),
                    settings.stallPolicy == StallPolicy.ISOLATE && recording == null && !threadless);
        }
        Outbox.install(group, settings.resumes);
        return group;
    }

    private PoolConfig config() {
        HandlerFactory handlers = settings.handlers;
        if (handlers == null) {
            throw new IllegalArgumentException(
                    "no handler is set; call handler or handlerFactory before start, or handlerPerKey");
        }
        boolean perKey = settings.keyHandlers != null;
        Checks.require(
                settings.workersPerShard == 1 || (!perKey && settings.conflatedFeeds.isEmpty()),
                (perKey ? "handlerPerKey" : "conflatedFeeds")
                        + " needs one worker for each key, but workersPerShard is " + settings.workersPerShard);
        Checks.require(
                !perKey || settings.tickInterval == null,
                "tickInterval is set, but the handlers of handlerPerKey get no ticks; use their timers");
        return new PoolConfig(
                name,
                threadless,
                purpose,
                layout(),
                new PoolConfig.Rings(
                        settings.ringMode, settings.ringBytes, settings.timestamps, settings.timing, settings.maxKeys),
                new PoolConfig.Callbacks(
                        ResumeRules.checked(handlers, settings),
                        settings.agents,
                        purpose == Purpose.WARM_UP ? null : settings.errorHandler,
                        settings.errorPolicy,
                        purpose != Purpose.LIVE
                                ? event -> {}
                                : Objects.requireNonNullElse(settings.listener, PoolFactory::log),
                        nanosOrNever(settings.handlerBudget),
                        nanosOrNever(settings.tickInterval),
                        settings.clock),
                new PoolConfig.Threading(settings.waiting, pinning(), settings.threadFactory, settings.balancing),
                supervision(),
                Threads.nanos(settings.shutdownTimeout));
    }

    private static long nanosOrNever(@Nullable Duration duration) {
        return duration == null ? PoolConfig.NEVER : Threads.nanos(duration);
    }

    private Layout layout() {
        int workers = settings.workers;
        int perShard = settings.workersPerShard;
        int broadcast = settings.broadcastWorkers;
        int threads = settings.threads == 0 ? workers : settings.threads;
        Checks.require(
                perShard == 1 || settings.ringMode.isMultiConsumer(),
                "workersPerShard is " + perShard + ", but ringMode " + settings.ringMode
                        + " allows 1; use SPMC or MPMC");
        Checks.require(
                workers % perShard == 0,
                "workers is " + workers + ", but must be a multiple of workersPerShard, " + perShard);
        Checks.require(
                broadcast < workers,
                "broadcastFeeds takes " + broadcast + " of " + workers
                        + " workers, but must leave at least 1; raise workers");
        Checks.require(
                broadcast % perShard == 0,
                "broadcastFeeds takes " + broadcast + " workers, but must take a multiple of workersPerShard, "
                        + perShard);
        Checks.require(threads <= workers, "threads is " + threads + ", but must be from 1 to workers, " + workers);
        Checks.require(
                settings.threads == 0 || perShard == 1,
                "threads is set, but workersPerShard is " + perShard
                        + ", and workers that share a shard each need a thread of their own");
        Checks.require(
                threads > 1 || broadcast == 0,
                "threads is 1, but broadcastFeeds needs a thread that carries no other traffic; raise threads to 2");
        return new Layout(workers, perShard, threadless ? 1 : threads, broadcast);
    }

    private PoolConfig.Supervision supervision() {
        long threshold = Threads.nanos(settings.stallThreshold);
        Duration chosen = settings.supervisorInterval;
        long interval =
                chosen != null ? Threads.nanos(chosen) : Math.min(threshold / 10, TimeUnit.MILLISECONDS.toNanos(100));
        Checks.require(
                interval <= threshold / 2,
                "supervisorInterval is " + chosen + ", but must be at most half the stallThreshold of "
                        + settings.stallThreshold);
        // Cold code is slow, and that is no stall.
        return new PoolConfig.Supervision(
                settings.supervised,
                interval,
                purpose == Purpose.WARM_UP ? Math.max(threshold, TimeUnit.SECONDS.toNanos(5)) : threshold,
                Threads.nanos(Objects.requireNonNullElse(settings.stallGrace, settings.stallThreshold)),
                settings.stallPolicy,
                settings.maxRestarts,
                Threads.nanos(settings.restartWindow),
                settings.maxAbandonedThreads);
    }

    /** The default listener. A callback's throw has been logged where it happened. */
    private static void log(PoolEvent event) {
        if (event.kind() != PoolEvent.Kind.CALLBACK_ERROR) {
            boolean routine =
                    event.kind() == PoolEvent.Kind.MOVE && event.call().isEmpty();
            Log.write(
                    routine ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                    event.toString(),
                    event.call().isPresent() ? null : event.cause().orElse(null));
        }
    }

    private Pinning pinning() {
        if (!settings.pinAutomatically) {
            return new Pinning(settings.cpus, false, settings.pinBestEffort, null);
        }
        try {
            return new Pinning(CpuClaims.freeFirst(CpuAffinity.allowedCpus()), true, settings.pinBestEffort, null);
        } catch (IllegalStateException e) {
            if (!settings.pinBestEffort) {
                throw e;
            }
            return new Pinning(List.of(), true, true, e);
        }
    }

    private static List<Shard> allocateShards(PoolConfig config, @Nullable Recording recording) {
        int shards = config.layout().shards();
        int capacity = config.rings().capacity();
        ClaimRegistry claims = new ClaimRegistry();
        try {
            return IntStream.range(0, shards)
                    .mapToObj(i -> new Shard(
                            config, i, claims, recording == null ? ShardMemory.DIRECT : recording.memoryOf(i)))
                    .toList();
        } catch (IllegalStateException e) {
            if (recording != null) {
                throw e;
            }
            throw new IllegalStateException(
                    "pool " + config.name() + " needs " + (long) shards * RingMemory.footprint(capacity)
                            + " bytes of direct memory for " + shards + " rings of " + capacity
                            + " bytes; lower ringBytes or workers, or raise -XX:MaxDirectMemorySize",
                    e.getCause());
        }
    }
}
