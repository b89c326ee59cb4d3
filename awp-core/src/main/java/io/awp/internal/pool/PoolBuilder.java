package io.awp.internal.pool;

import io.awp.AgentFactory;
import io.awp.ErrorHandler;
import io.awp.ErrorPolicy;
import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.PoolListener;
import io.awp.RingMode;
import io.awp.Router;
import io.awp.StallPolicy;
import io.awp.ThreadlessPool;
import io.awp.Timing;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import io.awp.internal.config.CpuAffinity;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.Waiting;
import io.awp.internal.keyed.KeyHandlers;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.routing.KeyTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/** Holds the settings, and checks each on its own. {@link PoolFactory} checks them together and builds the pool. */
public final class PoolBuilder implements WorkerPool.Builder {
    private static final int MAX_CONFLATED_PAYLOAD = 1 << 24;

    @Nullable
    String name;

    int workers = 8;
    int workersPerShard = 1;

    /** Zero for one thread a worker. */
    int threads;

    boolean balancing = true;
    boolean sharedHandler;
    boolean drainOnExit = true;
    Set<String> conflatedFeeds = Set.of();
    int conflatedPayload;

    @Nullable
    NanoClock clock;

    @Nullable
    Function<? super KeyContext, ? extends KeyHandler> keyHandlers;

    @Nullable
    Path recordTo;

    boolean resumes;

    /** Zero for the default. */
    long snapshotEvery;

    /** Zero for none. */
    long recordLimit;

    boolean recordBestEffort;

    @Nullable
    Path acceptFeeds;

    WarmUp.@Nullable Settings warmUp;
    int ringBytes = 1 << 20;
    RingMode ringMode = RingMode.MPSC;
    Waiting waiting = Waiting.PARKING;
    List<Integer> cpus = List.of();
    boolean pinAutomatically;
    boolean pinBestEffort;
    Router router = Router.standard();
    int broadcastWorkers;
    Set<String> broadcastFeeds = Set.of();
    int maxKeys = 1 << 22;
    boolean timestamps;
    Duration shutdownTimeout = Duration.ofSeconds(10);
    ErrorPolicy errorPolicy = ErrorPolicy.CONTINUE;
    boolean supervised = true;
    Duration stallThreshold = Duration.ofSeconds(5);
    StallPolicy stallPolicy = StallPolicy.ISOLATE;
    int maxRestarts = 10;
    Duration restartWindow = Duration.ofMinutes(1);
    int maxAbandonedThreads = 16;
    Timing timing = Timing.SAMPLED;

    /** The last setting made that a threadless pool has no use for. */
    @Nullable
    String threadSetting;

    @Nullable
    Duration handlerBudget;

    @Nullable
    Duration tickInterval;

    @Nullable
    AgentFactory agents;

    @Nullable
    Duration stallGrace;

    @Nullable
    Duration supervisorInterval;

    @Nullable
    PoolListener listener;

    @Nullable
    ThreadFactory threadFactory;

    @Nullable
    HandlerFactory handlers;

    @Nullable
    ErrorHandler errorHandler;

    @Override
    public PoolBuilder name(String name) {
        Checks.require(!name.isBlank(), "name is \"" + name + "\", but must not be blank");
        this.name = name;
        return this;
    }

    @Override
    public PoolBuilder workers(int workers) {
        this.workers = Checks.inRange("workers", workers, 1, PoolConfig.MAX_WORKERS);
        return this;
    }

    @Override
    public PoolBuilder threads(int threads) {
        this.threads = Checks.inRange("threads", threads, 1, PoolConfig.MAX_WORKERS);
        return forThreads("threads");
    }

    @Override
    public PoolBuilder balancing(boolean balancing) {
        this.balancing = balancing;
        return forThreads("balancing");
    }

    @Override
    public PoolBuilder workersPerShard(int workersPerShard) {
        this.workersPerShard = Checks.inRange("workersPerShard", workersPerShard, 1, PoolConfig.MAX_WORKERS);
        return this;
    }

    @Override
    public PoolBuilder ringBytes(int ringBytes) {
        this.ringBytes = RingMemory.capacity(ringBytes);
        return this;
    }

    @Override
    public PoolBuilder ringMode(RingMode ringMode) {
        this.ringMode = Objects.requireNonNull(ringMode, "ringMode");
        return this;
    }

    @Override
    public PoolBuilder waitStrategy(WaitStrategy waitStrategy) {
        this.waiting = (Waiting) Objects.requireNonNull(waitStrategy, "waitStrategy");
        return forThreads("waitStrategy");
    }

    @Override
    public PoolBuilder pinTo(int... cpus) {
        Checks.require(cpus.length > 0, "pinTo has 0 CPUs, but needs at least 1");
        this.cpus = Arrays.stream(cpus)
                .mapToObj(cpu -> Checks.inRange("a CPU of pinTo", cpu, 0, CpuAffinity.MAX_CPUS - 1))
                .toList();
        this.pinAutomatically = false;
        return forThreads("pinTo");
    }

    @Override
    public PoolBuilder pinAutomatically() {
        this.cpus = List.of();
        this.pinAutomatically = true;
        return forThreads("pinAutomatically");
    }

    @Override
    public PoolBuilder pinBestEffort(boolean bestEffort) {
        this.pinBestEffort = bestEffort;
        return forThreads("pinBestEffort");
    }

    @Override
    public PoolBuilder router(Router router) {
        this.router = Objects.requireNonNull(router, "router");
        return this;
    }

    @Override
    public PoolBuilder broadcastFeeds(int workers, String... feeds) {
        Checks.inRange("the workers of broadcastFeeds", workers, 1, PoolConfig.MAX_WORKERS - 1);
        this.broadcastFeeds = feeds("broadcastFeeds", feeds);
        this.broadcastWorkers = workers;
        return this;
    }

    @Override
    public PoolBuilder maxKeys(int maxKeys) {
        this.maxKeys = Checks.inRange("maxKeys", maxKeys, 1, PoolConfig.MAX_KEYS);
        return this;
    }

    @Override
    public PoolBuilder timestamps(boolean timestamps) {
        this.timestamps = timestamps;
        return this;
    }

    @Override
    public PoolBuilder timing(Timing timing) {
        this.timing = Objects.requireNonNull(timing, "timing");
        return this;
    }

    @Override
    public PoolBuilder handlerBudget(Duration budget) {
        this.handlerBudget = Checks.atLeast("handlerBudget", budget, Duration.ofNanos(1));
        return this;
    }

    @Override
    public PoolBuilder tickInterval(Duration interval) {
        this.tickInterval = Checks.atLeast("tickInterval", interval, Duration.ofNanos(1_000));
        return this;
    }

    @Override
    public PoolBuilder agentFactory(AgentFactory factory) {
        this.agents = Objects.requireNonNull(factory, "factory");
        return this;
    }

    @Override
    public PoolBuilder handler(FrameHandler handler) {
        Objects.requireNonNull(handler, "handler");
        handlerFactory(worker -> handler);
        sharedHandler = true;
        return this;
    }

    @Override
    public PoolBuilder handlerFactory(HandlerFactory factory) {
        this.handlers = Objects.requireNonNull(factory, "factory");
        this.sharedHandler = false;
        this.keyHandlers = null;
        return this;
    }

    @Override
    public PoolBuilder handlerPerKey(Function<? super KeyContext, ? extends KeyHandler> factory) {
        Objects.requireNonNull(factory, "factory");
        handlerFactory(KeyHandlers::handlerFor);
        keyHandlers = factory;
        return this;
    }

    @Override
    public PoolBuilder clock(NanoClock clock) {
        this.clock = Objects.requireNonNull(clock, "clock");
        return this;
    }

    @Override
    public PoolBuilder conflatedFeeds(int maxPayloadBytes, String... feeds) {
        Checks.inRange("the maxPayloadBytes of conflatedFeeds", maxPayloadBytes, 0, MAX_CONFLATED_PAYLOAD);
        this.conflatedFeeds = feeds("conflatedFeeds", feeds);
        this.conflatedPayload = maxPayloadBytes;
        return this;
    }

    private static Set<String> feeds(String setting, String... feeds) {
        Checks.require(feeds.length > 0, setting + " has 0 feeds, but needs at least 1");
        return Arrays.stream(feeds)
                .map(feed -> KeyTable.checkLabel("feed", feed))
                .collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public PoolBuilder clearThreadSettings() {
        PoolBuilder defaults = new PoolBuilder();
        workers = Math.max(1, workers / workersPerShard);
        broadcastWorkers = (broadcastWorkers + workersPerShard - 1) / workersPerShard;
        workersPerShard = defaults.workersPerShard;
        threads = defaults.threads;
        balancing = defaults.balancing;
        waiting = defaults.waiting;
        cpus = defaults.cpus;
        pinAutomatically = defaults.pinAutomatically;
        pinBestEffort = defaults.pinBestEffort;
        supervised = defaults.supervised;
        stallThreshold = defaults.stallThreshold;
        stallPolicy = defaults.stallPolicy;
        stallGrace = null;
        supervisorInterval = null;
        maxRestarts = defaults.maxRestarts;
        restartWindow = defaults.restartWindow;
        maxAbandonedThreads = defaults.maxAbandonedThreads;
        threadFactory = null;
        threadSetting = null;
        return this;
    }

    @Override
    public PoolBuilder errorHandler(ErrorHandler errorHandler) {
        this.errorHandler = Objects.requireNonNull(errorHandler, "errorHandler");
        return this;
    }

    @Override
    public PoolBuilder shutdownTimeout(Duration timeout) {
        this.shutdownTimeout = Checks.atLeast("shutdownTimeout", timeout, Duration.ZERO);
        return this;
    }

    @Override
    public PoolBuilder drainOnExit(boolean drainOnExit) {
        this.drainOnExit = drainOnExit;
        return this;
    }

    @Override
    public PoolBuilder errorPolicy(ErrorPolicy policy) {
        this.errorPolicy = Objects.requireNonNull(policy, "policy");
        return this;
    }

    @Override
    public PoolBuilder supervised(boolean supervised) {
        this.supervised = supervised;
        return forThreads("supervised");
    }

    @Override
    public PoolBuilder stallThreshold(Duration threshold) {
        this.stallThreshold = Checks.atLeast("stallThreshold", threshold, Duration.ofMillis(1));
        return forThreads("stallThreshold");
    }

    @Override
    public PoolBuilder stallPolicy(StallPolicy policy) {
        this.stallPolicy = Objects.requireNonNull(policy, "policy");
        return forThreads("stallPolicy");
    }

    @Override
    public PoolBuilder stallGrace(Duration grace) {
        this.stallGrace = Checks.atLeast("stallGrace", grace, Duration.ZERO);
        return forThreads("stallGrace");
    }

    @Override
    public PoolBuilder supervisorInterval(Duration interval) {
        this.supervisorInterval = Checks.atLeast("supervisorInterval", interval, Duration.ofNanos(100_000));
        return forThreads("supervisorInterval");
    }

    @Override
    public PoolBuilder restartBudget(int restarts, Duration window) {
        this.restartWindow = Checks.atLeast("the window of restartBudget", window, Duration.ofMillis(1));
        this.maxRestarts = Checks.inRange("restartBudget", restarts, 0, Integer.MAX_VALUE);
        return forThreads("restartBudget");
    }

    @Override
    public PoolBuilder maxAbandonedThreads(int threads) {
        this.maxAbandonedThreads = Checks.inRange("maxAbandonedThreads", threads, 0, Integer.MAX_VALUE);
        return forThreads("maxAbandonedThreads");
    }

    @Override
    public PoolBuilder listener(PoolListener listener) {
        this.listener = Objects.requireNonNull(listener, "listener");
        return this;
    }

    @Override
    public PoolBuilder threadFactory(ThreadFactory factory) {
        this.threadFactory = Objects.requireNonNull(factory, "factory");
        return forThreads("threadFactory");
    }

    @Override
    public PoolBuilder warmUp(Duration limit, Consumer<WorkerPool> traffic) {
        this.warmUp = new WarmUp.Settings(
                Checks.atLeast("the limit of warmUp", limit, Duration.ZERO),
                Objects.requireNonNull(traffic, "traffic"));
        return this;
    }

    @Override
    public PoolBuilder recordTo(Path directory) {
        Checks.require(!directory.toString().isBlank(), "recordTo is blank, but must name a directory");
        Checks.require(!resumes, "recordTo is set, but so is resumeFrom, which records to its own directory");
        this.recordTo = directory;
        return this;
    }

    @Override
    public PoolBuilder resumeFrom(Path directory) {
        Checks.require(!directory.toString().isBlank(), "resumeFrom is blank, but must name a directory");
        Checks.require(
                resumes || recordTo == null,
                "recordTo is set, but so is resumeFrom, which records to its own directory");
        this.recordTo = directory;
        this.resumes = true;
        return this;
    }

    @Override
    public PoolBuilder acceptFeeds(Path directory) {
        Checks.require(!directory.toString().isBlank(), "acceptFeeds is blank, but must name a directory");
        this.acceptFeeds = directory;
        return this;
    }

    @Override
    public PoolBuilder snapshotEvery(long journalBytes) {
        Checks.require(journalBytes > 0, "snapshotEvery is " + journalBytes + ", but must be positive");
        this.snapshotEvery = journalBytes;
        return this;
    }

    @Override
    public PoolBuilder recordLimit(long bytes) {
        Checks.require(bytes > 0, "recordLimit is " + bytes + ", but must be positive");
        this.recordLimit = bytes;
        return this;
    }

    @Override
    public PoolBuilder recordBestEffort(boolean bestEffort) {
        this.recordBestEffort = bestEffort;
        return this;
    }

    /** The error handler, if one is set. */
    public @Nullable ErrorHandler errorHandler() {
        return errorHandler;
    }

    private PoolBuilder forThreads(String setting) {
        threadSetting = setting;
        return this;
    }

    @Override
    public PoolBuilder configure(Properties properties, String prefix) {
        PropertySettings.apply(properties, Objects.requireNonNull(prefix, "prefix"), this);
        return this;
    }

    @Override
    public ThreadlessPool startThreadless() {
        return (ThreadlessPool) PoolFactory.start(this, true);
    }

    @Override
    public WorkerPool start() {
        return PoolFactory.start(this, false);
    }
}
