package io.awp;

import io.awp.internal.replay.DroppedTasks;
import io.awp.internal.shard.TaskExecutor;
import java.util.concurrent.Executor;

/**
 * Runs tasks on one key's worker, in order with the shard's frames, so a task can use the key's state with no lock. Any
 * thread that may submit to the shard may use it, and it allocates nothing.
 *
 * <p>A task is refused, supervised and counted as a frame is. If it throws, the {@link ErrorHandler} gets an empty
 * frame whose {@link Frame#task()} it is. A worker must not wait for a task of its own shard.
 *
 * <p>So a refusal is not always the {@link RejectedException} that {@link Executor} leads one to expect. A retired key
 * gets a {@link RetiredKeyException}, and a second writer to a single-producer shard an {@link IllegalStateException}.
 */
public sealed interface KeyExecutor extends Executor permits TaskExecutor, DroppedTasks {

    /** Queues a task, blocking while the ring is full. */
    @Override
    void execute(Runnable task);

    /** Queues a task if there is room now, and returns whether it did. It never parks. */
    boolean tryExecute(Runnable task);

    /**
     * Has a task run as soon as the worker's current call returns, ahead of its backlog: a kill switch. It needs no
     * room in the ring, so it never waits, and any thread may call it, on a single-producer shard too. Urgent tasks
     * keep their order, except that an {@linkplain StallPolicy#ISOLATE isolated} key's wait for its stuck call.
     *
     * @throws IllegalStateException if 1,024 are waiting on the shard already
     */
    void executeUrgently(Runnable task);
}
