package io.awp.examples.demo;

import io.awp.RingMode;
import io.awp.Router;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for the pool and its measurement, shared by the generated feed and the replay. */
final class PoolOptions {
    /** Far more than any venue lists, and few enough to stop a pointer to an id before the heap is gone. */
    static final int MAX_KEYS = 1_000_000;

    @Option(names = "--workers", paramLabel = "N", description = "Worker threads (default: ${DEFAULT-VALUE}).")
    private int workers = 4;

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
            description = "parking, yielding or busy-spin (default: ${DEFAULT-VALUE}).")
    private Wait wait = Wait.PARKING;

    @Option(
            names = "--cpus",
            paramLabel = "LIST",
            converter = Pinning.Converter.class,
            description =
                    "CPUs for the workers, such as 2,4-7; none; or auto, which pins where it can (default: auto).")
    private Pinning pinning = Pinning.AUTO;

    @Option(
            names = "--router",
            paramLabel = "ROUTER",
            description = "standard, by-symbol or mixed (default: ${DEFAULT-VALUE}).")
    private Routing routing = Routing.STANDARD;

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

    private enum Wait {
        PARKING,
        YIELDING,
        BUSY_SPIN;

        WaitStrategy strategy() {
            return switch (this) {
                case PARKING -> WaitStrategy.parking();
                case YIELDING -> WaitStrategy.yielding();
                case BUSY_SPIN -> WaitStrategy.busySpin();
            };
        }

        @Override
        public String toString() {
            return spelling(this);
        }
    }

    private enum Routing {
        STANDARD,
        BY_SYMBOL,
        MIXED;

        Router router() {
            return switch (this) {
                case STANDARD -> Router.standard();
                case BY_SYMBOL -> Router.bySymbol();
                case MIXED -> Router.mixed();
            };
        }

        @Override
        public String toString() {
            return spelling(this);
        }
    }

    private static String spelling(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Applies the options to a builder that has its handler, and starts the pool. */
    WorkerPool start(WorkerPool.Builder pool) {
        requireNotNegative("--work-nanos", workNanos);
        requireNotNegative("--warmup-frames", warmupFrames);
        if (broadcastWorkers != null && broadcastFeeds.isEmpty()) {
            throw new BadInputException("--broadcast-workers needs --broadcast to name the feeds");
        }
        try {
            pool.workers(workers)
                    .workersPerShard(workersPerShard)
                    .ringBytes(ringBytes)
                    .ringMode(mode)
                    .waitStrategy(wait.strategy())
                    .router(routing.router())
                    .maxKeys(MAX_KEYS);
            pinning.setting().accept(pool);
            if (!broadcastFeeds.isEmpty()) {
                int setAside = broadcastWorkers == null ? workersPerShard : broadcastWorkers;
                pool.broadcastFeeds(setAside, broadcastFeeds.toArray(String[]::new));
            }
            return pool.start();
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new BadInputException("cannot start the pool: " + inOptionNames(String.valueOf(e.getMessage())), e);
        }
    }

    private static void requireNotNegative(String option, long value) {
        if (value < 0) {
            throw new BadInputException(option + " is " + value + ", but must be 0 or more");
        }
    }

    /** The library's messages name builder methods and Java classes, which mean nothing on the command line. */
    private static String inOptionNames(String message) {
        return message.replaceAll("java\\.lang\\.\\w+: ", "")
                .replace("workersPerShard", "--workers-per-shard")
                .replace("ringBytes", "--ring-bytes")
                .replace("ringMode", "--mode")
                .replace("broadcastFeeds", "--broadcast")
                .replace("pinTo", "--cpus");
    }

    boolean keepsOrder() {
        return workersPerShard == 1;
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
        return spelling(mode) + ", " + wait + ", " + routing + " router"
                + (broadcastFeeds.isEmpty() ? "" : ", broadcast " + String.join(",", broadcastFeeds))
                + (workNanos == 0 ? "" : ", " + Units.time(workNanos) + " of work a frame");
    }
}
