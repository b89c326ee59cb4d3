package io.awp.internal.worker;

import io.awp.ErrorHandler;
import io.awp.ErrorPolicy;
import io.awp.HandlerFactory;
import io.awp.WorkerPool;
import io.awp.internal.routing.KeyTable;
import java.util.function.Supplier;

/** What all workers of a pool have in common. */
public record WorkerSetup(
        String poolName,
        Supplier<WorkerPool> pool,
        KeyTable keys,
        HandlerFactory handlers,
        ErrorHandler errorHandler,
        ErrorPolicy errorPolicy,
        Waiting waiting,
        Pinning pinning,
        boolean timestamps,
        Extras extras,
        RateLimitedLog log) {}
