package io.awp.internal.metrics;

import io.awp.Latencies;
import io.awp.WorkerMetrics;
import io.awp.internal.recording.Distribution;
import io.awp.internal.recording.Samples;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.Pinning;
import io.awp.internal.worker.Seat;
import java.time.Duration;
import java.util.OptionalInt;

/** A {@link WorkerMetrics}. */
public record WorkerSnapshot(
        int index,
        int shard,
        State state,
        long processed,
        long errors,
        long restarts,
        long stalls,
        long parks,
        long wakeups,
        Duration sinceProgress,
        Latencies queueDelay,
        Latencies handlerTime,
        long budgetViolations,
        OptionalInt cpu)
        implements WorkerMetrics {

    static WorkerSnapshot of(Seat seat) {
        Shard shard = seat.crew().shard();
        Samples samples = seat.samples();
        int cpu = seat.cpu();
        return new WorkerSnapshot(
                seat.index(),
                shard.index(),
                seat.worker().state(shard.rings().depthBytes() > 0),
                seat.processed(),
                seat.errors(),
                seat.restarts(),
                seat.stalls(),
                seat.parks(),
                shard.counters().wakeups(),
                Duration.ofNanos(seat.nanosSinceProgress()),
                samples == null ? Distribution.EMPTY : samples.queueDelay().snapshot(),
                samples == null ? Distribution.EMPTY : samples.handlerTime().snapshot(),
                seat.budgetViolations(),
                cpu == Pinning.UNPINNED ? OptionalInt.empty() : OptionalInt.of(cpu));
    }
}
