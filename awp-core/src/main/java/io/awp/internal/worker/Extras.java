package io.awp.internal.worker;

import io.awp.AgentFactory;
import io.awp.Timing;
import org.jspecify.annotations.Nullable;

/**
 * What workers do besides handling frames.
 *
 * @param budgetNanos the longest call that is no violation, or {@link #NEVER}
 * @param tickNanos the time between ticks, or {@link #NEVER}
 * @param threadless whether workers run on a caller's thread, which keeps its interrupts and gets what callbacks throw
 */
public record Extras(
        Timing timing,
        long budgetNanos,
        long tickNanos,
        @Nullable AgentFactory agents,
        boolean threadless) {
    public static final long NEVER = Long.MAX_VALUE;
}
