package io.awp.examples.demo;

import io.awp.RingMode;
import io.awp.Router;
import io.awp.WorkerPool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for the pool and its measurement, shared by the generated feed and the replay. */
final class PoolOptions {
    /** Far more than any venue lists, and few enough to stop a pointer to an id before the heap is gone. */
    static final int MAX_KEYS = 1_000_000;

    @Option(names = "--workers", paramLabel = "N", description = "Workers (default: 4, or 8 for each of --threads).")
    private @Nullable Integer workers;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Threads that run the workers (default: one for each worker).")
    private @Nullable Integer threads;

    @Option(names = "--no-balancing", description = "Do not move workers to even out the load of --threads.")
    private boolean noBalancing;

    @Option(
            names = "--ring-bytes",
            paramLabel = "SIZE",
            converter = Converters.Size.class,
            description = "Size of each ring, from 4k to 1g. A payload may take a quarter (default: 1m).")
    private int ringBytes = 1 << 20;

    @Option(names = "--mode", paramLabel = "MODE", description = "spsc, mpsc, spmc or mpmc (default: mpsc).")
    private RingMode mode = RingMode.MPSC;

    @Option(
            names = "--workers-per-shard",
            paramLabel = "N",
            description = "Workers on each ring. More than 1 needs spmc or mpmc, and gives up order (default: 1).")
    private int workersPerShard = 1;

    @Option(
            names = "--wait",
            paramLabel = "STRATEGY",
            description = "parking, yielding or busy-spin (default: parking).")
    private @Nullable Wait wait;

    @Option(
            names = "--cpus",
            paramLabel = "LIST",
            converter = Pinning.Converter.class,
            description =
                    "CPUs for the threads, such as 2,4-7; none; or auto, which pins where it can (default: auto).")
    private @Nullable Pinning pinning;

    @Option(
            names = "--router",
            paramLabel = "ROUTER",
            description = "standard, by-symbol, mixed or per-feed (default: ${DEFAULT-VALUE}).")
    private Routing routing = Routing.STANDARD;

    @Option(
            names = "--router-feeds",
            paramLabel = "FEED",
            split = ",",
            description = "For --router per-feed: the feeds, which each get a range of shards.")
    private List<String> routerFeeds = new ArrayList<>();

    @Option(
            names = "--broadcast",
            paramLabel = "FEED",
            split = ",",
            description = "Feeds that get workers of their own.")
    private List<String> broadcastFeeds = new ArrayList<>();

    @Option(
            names = "--broadcast-workers",
            paramLabel = "N",
            description = "How many of the workers those feeds get (default: one shard's).")
    private @Nullable Integer broadcastWorkers;

    @Option(
            names = "--work-nanos",
            paramLabel = "N",
            description = "Keep the worker busy for N ns a frame, standing in for your handler (default: 0).")
    private int workNanos;

    @Option(
            names = "--warmup-frames",
            paramLabel = "N",
            description = "Leave the first N frames, sent while the JVM compiles, out of the latencies (default: 0).")
    private long warmupFrames;

    @Option(names = "--all-workers", description = "Give each worker a row in the report, even if there are over 16.")
    private boolean allWorkers;

    @Option(
            names = "--record",
            paramLabel = "DIR",
            description = "Record the run in DIR, which must not hold an earlier one. See 'scripts/demo journal'.")
    private @Nullable Path record;

    @Option(
            names = "--record-limit",
            paramLabel = "SIZE",
            converter = Converters.FileSize.class,
            description = "Size of the journal, beyond which its oldest calls are dropped (default: no limit).")
    private @Nullable Long recordLimit;

    private @Nullable Layout fitted;

    private enum Routing {
        STANDARD,
        BY_SYMBOL,
        MIXED,
        PER_FEED;

        Router router(List<String> feeds) {
            return switch (this) {
                case STANDARD -> Router.standard();
                case BY_SYMBOL -> Router.bySymbol();
                case MIXED -> Router.mixed();
                case PER_FEED -> Router.perFeed(feeds.toArray(String[]::new));
            };
        }

        @Override
        public String toString() {
            return spelling(this);
        }
    }

    static String spelling(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Sizes the pool for a machine with so many CPUs, unless an option has a say in its workers or threads. */
    void fitTo(int cpus) {
        boolean chosen = workers != null
                || threads != null
                || wait != null
                || pinning != null
                || workersPerShard != 1
                || !broadcastFeeds.isEmpty();
        fitted = chosen ? null : Layout.fittedTo(cpus);
    }

    Layout layout() {
        return fitted != null ? fitted : Layout.of(workers, threads, wait);
    }

    /** Applies the options to a builder that has its handler, and starts the pool. */
    WorkerPool start(WorkerPool.Builder pool) {
        check();
        Layout layout = layout();
        try {
            pool.workers(layout.workers())
                    .workersPerShard(workersPerShard)
                    .balancing(!noBalancing)
                    .ringBytes(ringBytes)
                    .ringMode(mode)
                    .waitStrategy(layout.waiting().strategy())
                    .router(routing.router(routerFeeds))
                    .maxKeys(MAX_KEYS);
            if (layout.threads() != layout.workers()) {
                pool.threads(layout.threads());
            }
            Objects.requireNonNullElse(pinning, Pinning.AUTO).setting().accept(pool);
            if (!broadcastFeeds.isEmpty()) {
                int setAside = broadcastWorkers == null ? workersPerShard : broadcastWorkers;
                pool.broadcastFeeds(setAside, broadcastFeeds.toArray(String[]::new));
            }
            if (record != null) {
                pool.recordTo(record);
            }
            if (recordLimit != null) {
                pool.recordLimit(recordLimit);
            }
            return pool.start();
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new BadInputException("cannot start the pool: " + inOptionNames(String.valueOf(e.getMessage())), e);
        }
    }

    /** Checks what the library cannot. */
    private void check() {
        requireNotNegative("--work-nanos", workNanos);
        requireNotNegative("--warmup-frames", warmupFrames);
        if (threads != null && threads < 1) {
            throw new BadInputException("--threads is " + threads + ", but must be 1 or more");
        }
        if (noBalancing && threads == null && fitted == null) {
            throw new BadInputException("--no-balancing needs --threads: without it, each worker has its own thread");
        }
        if (broadcastWorkers != null && broadcastFeeds.isEmpty()) {
            throw new BadInputException("--broadcast-workers needs --broadcast to name the feeds");
        }
        if (routing == Routing.PER_FEED && routerFeeds.isEmpty()) {
            throw new BadInputException("--router per-feed needs --router-feeds to name the feeds");
        }
        if (routing != Routing.PER_FEED && !routerFeeds.isEmpty()) {
            throw new BadInputException("--router-feeds needs --router per-feed");
        }
        if (recordLimit != null && record == null) {
            throw new BadInputException("--record-limit needs --record to name the directory");
        }
        if (record != null && Files.exists(record) && !Files.isDirectory(record)) {
            throw new BadInputException("cannot record to " + Text.escape(record + ": it is not a directory"));
        }
    }

    private static void requireNotNegative(String option, long value) {
        if (value < 0) {
            throw new BadInputException(option + " is " + value + ", but must be 0 or more");
        }
    }

    /** The library's messages name builder methods and Java classes, which mean nothing on the command line. */
    static String inOptionNames(String message) {
        return message.replaceAll("java\\.lang\\.\\w+: ", "")
                .replace("workersPerShard", "--workers-per-shard")
                .replaceFirst("^recordTo ", "--record ")
                .replaceFirst("^recordLimit ", "--record-limit ")
                .replace("java.nio.file.AccessDeniedException: ", "no permission for ")
                .replace("java.nio.file.NoSuchFileException: ", "no such file: ")
                .replaceAll("java\\.(io|nio\\.file)\\.\\w+: ", "")
                .replace("ringBytes", "--ring-bytes")
                .replace("ringMode", "--mode")
                .replace("broadcastFeeds", "--broadcast")
                .replace("perFeed", "--router-feeds")
                .replaceFirst("^threads ", "--threads ")
                .replace("pinTo", "--cpus");
    }

    boolean records() {
        return record != null;
    }

    boolean keepsOrder() {
        return workersPerShard == 1;
    }

    /** Whether the pool has a shard for this feed. */
    boolean routes(String feed) {
        return routing != Routing.PER_FEED || routerFeeds.contains(feed) || broadcastFeeds.contains(feed);
    }

    boolean balances() {
        return !noBalancing;
    }

    boolean listsAllWorkers() {
        return allWorkers;
    }

    int workNanos() {
        return workNanos;
    }

    long warmupFrames() {
        return warmupFrames;
    }

    List<String> broadcastFeeds() {
        return broadcastFeeds;
    }

    /** Describes the settings that the pool's metrics do not show. */
    String describe() {
        return spelling(mode) + ", " + layout().waiting() + ", " + routing + " router"
                + (broadcastFeeds.isEmpty() ? "" : ", broadcast " + String.join(",", broadcastFeeds))
                + (workNanos == 0 ? "" : ", " + Units.time(workNanos) + " of work a frame")
                + (record == null ? "" : ", recorded to " + record);
    }
}
