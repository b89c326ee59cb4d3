package io.awp.internal.supervision;

import io.awp.PoolListener;
import io.awp.StallPolicy;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The settings of supervision. Times are nanoseconds. */
public record Rules(
        boolean enabled,
        long interval,
        long threshold,
        long grace,
        StallPolicy policy,
        int maxRestarts,
        long restartWindow,
        int maxAbandoned,
        PoolListener listener,
        @Nullable ThreadFactory threadFactory) {}
