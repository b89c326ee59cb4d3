package io.awp.internal.metrics;

import io.awp.Latencies;
import io.awp.PoolMetrics;
import io.awp.RejectedException.Reason;
import io.awp.ShardMetrics;
import io.awp.WorkerMetrics;
import io.awp.internal.recording.Distribution;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.ShardCounters;
import io.awp.internal.supervision.EventFeed;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Seat;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A {@link PoolMetrics}. */
public record PoolSnapshot(
        String name,
        long callbackErrors,
        long droppedEvents,
        Map<Reason, Long> rejectionsByReason,
        int keyCount,
        int maxKeys,
        List<ShardMetrics> shards,
        List<WorkerMetrics> workers)
        implements PoolMetrics {

    public static PoolSnapshot of(String name, List<Crew> crews, EventFeed events, KeyTable keys) {
        List<ShardMetrics> shards = new ArrayList<>();
        List<WorkerMetrics> workers = new ArrayList<>();
        Map<Reason, Long> rejections = new EnumMap<>(Reason.class);
        long callbackErrors = events.listenerErrors();
        for (Crew crew : crews) {
            for (Seat seat : crew.seats()) {
                workers.add(WorkerSnapshot.of(seat));
                callbackErrors += seat.callbackErrors();
            }
            shards.add(ShardSnapshot.of(crew));
            ShardCounters counters = crew.shard().counters();
            for (Reason reason : Reason.values()) {
                rejections.merge(reason, counters.rejections(reason), Long::sum);
            }
        }
        return new PoolSnapshot(
                name,
                callbackErrors,
                events.dropped(),
                Map.copyOf(rejections),
                keys.size(),
                keys.limit(),
                List.copyOf(shards),
                List.copyOf(workers));
    }

    @Override
    public long submitted() {
        return shards.stream().mapToLong(ShardMetrics::submitted).sum();
    }

    @Override
    public long depth() {
        return shards.stream().mapToLong(ShardMetrics::depth).sum();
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

    @Override
    public long budgetViolations() {
        return workers.stream().mapToLong(WorkerMetrics::budgetViolations).sum();
    }

    @Override
    public long rejections(Reason reason) {
        return rejectionsByReason.getOrDefault(reason, 0L);
    }

    @Override
    public long fullRejections() {
        return shards.stream().mapToLong(ShardMetrics::fullRejections).sum();
    }

    @Override
    public double skew() {
        double most = (double)
                shards.stream().mapToLong(ShardMetrics::submitted).max().orElse(0);
        return most == 0 ? 1 : most * shards.size() / submitted();
    }

    @Override
    public Latencies queueDelay() {
        return Distribution.sum(workers.stream().map(WorkerMetrics::queueDelay));
    }

    @Override
    public Latencies handlerTime() {
        return Distribution.sum(workers.stream().map(WorkerMetrics::handlerTime));
    }

    @Override
    public String toString() {
        return MetricsText.table(this);
    }
}
