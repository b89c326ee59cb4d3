package io.awp.internal.metrics;

import io.awp.Latencies;
import io.awp.WorkerMetrics;
import java.time.Duration;
import java.util.OptionalInt;

/** A {@link WorkerMetrics}. */
public record WorkerSnapshot(
        int index,
        int shard,
        int thread,
        State state,
        long processed,
        long errors,
        long restarts,
        long stalls,
        long moves,
        long parks,
        long wakeups,
        Duration busyTime,
        Duration sinceProgress,
        Latencies queueDelay,
        Latencies handlerTime,
        long budgetViolations,
        long waitingEmits,
        OptionalInt cpu)
        implements WorkerMetrics {}
