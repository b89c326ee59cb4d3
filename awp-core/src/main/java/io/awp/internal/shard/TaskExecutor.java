package io.awp.internal.shard;

import io.awp.KeyExecutor;
import io.awp.internal.routing.InternedKey;
import java.util.Objects;

/** A {@link KeyExecutor}. */
public final class TaskExecutor implements KeyExecutor {
    private final Publication publication;
    private final InternedKey key;

    public TaskExecutor(Publication publication, InternedKey key) {
        this.publication = publication;
        this.key = key;
        // Now, so that the first task allocates nothing either.
        publication.shard().rings().current().notes().tasks();
        publication.shard().urgentTasks().prepare();
    }

    @Override
    public void execute(Runnable task) {
        queue(task, Publication.FOREVER);
    }

    @Override
    public boolean tryExecute(Runnable task) {
        return queue(task, 0);
    }

    @Override
    public void executeUrgently(Runnable task) {
        publication.shard().urgentTasks().add(key, Objects.requireNonNull(task, "task"));
    }

    private boolean queue(Runnable task, long timeoutNanos) {
        return publication.execute(key, Objects.requireNonNull(task, "task"), timeoutNanos);
    }

    @Override
    public String toString() {
        return "executor of " + key;
    }
}
