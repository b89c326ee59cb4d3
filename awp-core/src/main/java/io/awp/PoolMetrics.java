package io.awp;

import io.awp.internal.metrics.PoolSnapshot;
import java.util.List;

/**
 * An immutable snapshot of a pool's counters. Counters never fall from one snapshot to the next. Under traffic they
 * are read at slightly different moments; at rest they are exact. Tasks count as frames. Any thread may read it, and
 * its {@code toString} is a table.
 */
public sealed interface PoolMetrics permits PoolSnapshot {

    /** Returns the pool's name. */
    String name();

    /** Returns the number of frames accepted; rejections are not among them. */
    long submitted();

    /**
     * Returns the number of {@linkplain WorkerPool.Builder#conflatedFeeds conflated} submits that replaced a pending
     * frame. They are not in {@link #submitted()}.
     */
    long conflated();

    /** Returns the number of frames whose handler returned normally. */
    long processed();

    /** Returns the number of frames that failed, without any that a failed shard keeps for a retry. */
    long errors();

    /** Returns the number of frames accepted and not yet finished. */
    long depth();

    /** Returns the number of {@link RejectedException}s thrown for a reason. */
    long rejections(RejectedException.Reason reason);

    /** Returns the number of try and timed calls that found no room. */
    long fullRejections();

    /** Returns the number of throws from other callbacks, such as hooks and the error handler. */
    long callbackErrors();

    /** Returns the number of restarts of workers, with those that isolated a key. */
    long restarts();

    /** Returns the number of calls that lasted over the stall threshold. */
    long stalls();

    /** Returns how often a worker has moved to another thread. */
    long moves();

    /** Returns the number of events that the listener missed because it had fallen too far behind. */
    long droppedEvents();

    /** Returns the number of keys that hold an id, counting those whose retirement is under way. */
    int keyCount();

    /** Returns the limit of {@link #keyCount()}. */
    int maxKeys();

    /** Returns the busiest shard's frames over the mean of all: 1 if they are even, the number of shards at worst. */
    double skew();

    /** Returns all workers' {@link WorkerMetrics#queueDelay()} together. */
    Latencies queueDelay();

    /** Returns all workers' {@link WorkerMetrics#handlerTime()} together. */
    Latencies handlerTime();

    /** Returns the number of calls that lasted over the {@link WorkerPool.Builder#handlerBudget}. */
    long budgetViolations();

    /** Returns each shard's counters, by index. */
    List<ShardMetrics> shards();

    /** Returns each worker's counters, by index. */
    List<WorkerMetrics> workers();

    /** Returns each thread's load, by index. A threadless pool has none. */
    List<ThreadMetrics> threads();
}
