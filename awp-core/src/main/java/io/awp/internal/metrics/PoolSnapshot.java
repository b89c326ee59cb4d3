package io.awp.internal.metrics;

import io.awp.Latencies;
import io.awp.PoolMetrics;
import io.awp.RejectedException.Reason;
import io.awp.ShardMetrics;
import io.awp.ThreadMetrics;
import io.awp.WorkerMetrics;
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
        List<WorkerMetrics> workers,
        List<ThreadMetrics> threads)
        implements PoolMetrics {

    @Override
    public long submitted() {
        return shards.stream().mapToLong(ShardMetrics::submitted).sum();
    }

    @Override
    public long conflated() {
        return shards.stream().mapToLong(ShardMetrics::conflated).sum();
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
    public long moves() {
        return workers.stream().mapToLong(WorkerMetrics::moves).sum();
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
