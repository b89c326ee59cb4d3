package io.awp.internal.shard;

import io.awp.KeyExecutor;
import io.awp.internal.ring.Header;
import io.awp.internal.routing.InternedKey;
import java.util.Objects;

/** A {@link KeyExecutor}. */
public final class TaskPublisher implements KeyExecutor {
    private final ShardPublisher publisher;
    private final InternedKey key;

    public TaskPublisher(ShardPublisher publisher, InternedKey key) {
        this.publisher = publisher;
        this.key = key;
        // Now, so that the first task allocates nothing either.
        publisher.shard().rings().current().notes().tasks();
        publisher.shard().urgentTasks().prepare();
    }

    @Override
    public void execute(Runnable task) {
        queue(task, ShardPublisher.FOREVER);
    }

    @Override
    public boolean tryExecute(Runnable task) {
        return queue(task, 0);
    }

    @Override
    public void executeUrgently(Runnable task) {
        publisher.shard().urgentTasks().add(key, Objects.requireNonNull(task, "task"));
    }

    private boolean queue(Runnable task, long timeoutNanos) {
        return publisher.submit(key, Header.TASK, Objects.requireNonNull(task, "task"), 0, 0, 0, timeoutNanos);
    }

    @Override
    public String toString() {
        return "executor of " + key;
    }
}
