package io.awp.internal.config;

import io.awp.AgentFactory;
import io.awp.ErrorHandler;
import io.awp.ErrorPolicy;
import io.awp.HandlerFactory;
import io.awp.PoolListener;
import io.awp.RingMode;
import io.awp.StallPolicy;
import io.awp.Timing;
import java.util.concurrent.ThreadFactory;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * A pool's settings, checked and immutable. Times are nanoseconds.
 *
 * @param threadless whether workers run on a caller's thread, which keeps its interrupts and gets what callbacks throw
 *
 */
public record PoolConfig(
        String name,
        boolean threadless,
        Purpose purpose,
        Layout layout,
        Rings rings,
        Callbacks callbacks,
        Threading threading,
        Supervision supervision,
        long shutdownTimeout) {

    /** Stands for a time that is not set. */
    public static final long NEVER = Long.MAX_VALUE;

    public static final int MAX_WORKERS = 4096;
    public static final int MAX_KEYS = 1 << 28;

    /** What a pool is for. */
    public enum Purpose {
        LIVE,
        WARM_UP,
        REPLAY
    }

    /** Whether the pool tells nobody of itself. */
    public boolean scratch() {
        return purpose != Purpose.LIVE;
    }

    /** The rings, and what goes into them. */
    public record Rings(RingMode mode, int capacity, boolean timestamps, Timing timing, int maxKeys) {}

    /** The user's code. */
    public record Callbacks(
            HandlerFactory handlers,
            @Nullable AgentFactory agents,
            @Nullable ErrorHandler errorHandler,
            ErrorPolicy errorPolicy,
            PoolListener listener,
            long handlerBudget,
            long tickInterval,
            @Nullable NanoClock clock) {
        /** Whether a frame's failure fails its shard. */
        public boolean failsShard() {
            return errorPolicy == ErrorPolicy.FAIL_SHARD || errorPolicy == ErrorPolicy.FAIL_SHARD_STRICT;
        }
    }

    /** How the workers' threads are made, and how they wait. */
    public record Threading(
            Waiting waiting, Pinning pinning, @Nullable ThreadFactory factory, boolean balancing) {}

    /** What the supervisor watches for, and what it may do. */
    public record Supervision(
            boolean enabled,
            long interval,
            long threshold,
            long grace,
            StallPolicy policy,
            int maxRestarts,
            long restartWindow,
            int maxAbandoned) {}
}
