package io.awp.internal.metrics;

import io.awp.PoolMetrics;
import io.awp.ShardMetrics;
import io.awp.WorkerMetrics;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Seat;
import java.util.ArrayList;
import java.util.List;

/** A {@link PoolMetrics}. */
public record PoolSnapshot(long callbackErrors, int keys, List<ShardMetrics> shards, List<WorkerMetrics> workers)
        implements PoolMetrics {

    public static PoolSnapshot of(List<Crew> crews, int keys) {
        List<ShardMetrics> shards = new ArrayList<>();
        List<WorkerMetrics> workers = new ArrayList<>();
        long callbackErrors = 0;
        for (Crew crew : crews) {
            for (Seat seat : crew.seats()) {
                workers.add(WorkerSnapshot.of(seat));
                callbackErrors += seat.callbackErrors();
            }
            shards.add(ShardSnapshot.of(crew));
        }
        return new PoolSnapshot(callbackErrors, keys, List.copyOf(shards), List.copyOf(workers));
    }

    @Override
    public long submitted() {
        return shards.stream().mapToLong(ShardMetrics::submitted).sum();
    }

    @Override
    public long processed() {
        return workers.stream().mapToLong(WorkerMetrics::processed).sum();
    }

    @Override
    public long errors() {
        return workers.stream().mapToLong(WorkerMetrics::errors).sum();
    }
}
