package io.awp.internal.metrics;

import io.awp.WorkerMetrics;
import io.awp.internal.worker.Pinning;
import io.awp.internal.worker.Seat;
import java.util.OptionalInt;

/** A {@link WorkerMetrics}. */
public record WorkerSnapshot(
        int index, int shard, long processed, long errors, long restarts, long stalls, OptionalInt cpu)
        implements WorkerMetrics {

    static WorkerSnapshot of(Seat seat) {
        int cpu = seat.cpu();
        return new WorkerSnapshot(
                seat.index(),
                seat.crew().shard().index(),
                seat.processed(),
                seat.errors(),
                seat.restarts(),
                seat.stalls(),
                cpu == Pinning.UNPINNED ? OptionalInt.empty() : OptionalInt.of(cpu));
    }
}
