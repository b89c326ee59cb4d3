package io.awp.internal.metrics;

import io.awp.PoolMetrics;
import io.awp.ShardMetrics;
import io.awp.WorkerMetrics;
import io.awp.internal.supervision.EventFeed;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Seat;
import java.util.ArrayList;
import java.util.List;

/** A {@link PoolMetrics}. */
public record PoolSnapshot(
        long callbackErrors, long droppedEvents, int keys, List<ShardMetrics> shards, List<WorkerMetrics> workers)
        implements PoolMetrics {

    public static PoolSnapshot of(List<Crew> crews, EventFeed events, int keys) {
        List<ShardMetrics> shards = new ArrayList<>();
        List<WorkerMetrics> workers = new ArrayList<>();
        long callbackErrors = events.listenerErrors();
        for (Crew crew : crews) {
            for (Seat seat : crew.seats()) {
                workers.add(WorkerSnapshot.of(seat));
                callbackErrors += seat.callbackErrors();
            }
            shards.add(ShardSnapshot.of(crew));
        }
        return new PoolSnapshot(callbackErrors, events.dropped(), keys, List.copyOf(shards), List.copyOf(workers));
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

    @Override
    public long restarts() {
        return workers.stream().mapToLong(WorkerMetrics::restarts).sum();
    }

    @Override
    public long stalls() {
        return workers.stream().mapToLong(WorkerMetrics::stalls).sum();
    }
}
