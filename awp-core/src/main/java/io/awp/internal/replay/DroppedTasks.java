package io.awp.internal.replay;

import io.awp.KeyExecutor;
import java.util.Objects;

/** The executor of every key in a replay. Run now, a task would come at another place than it did. */
public final class DroppedTasks implements KeyExecutor {
    static final DroppedTasks INSTANCE = new DroppedTasks();

    private DroppedTasks() {}

    @Override
    public void execute(Runnable task) {
        Objects.requireNonNull(task, "task");
    }

    @Override
    public boolean tryExecute(Runnable task) {
        execute(task);
        return true;
    }

    @Override
    public void executeUrgently(Runnable task) {
        execute(task);
    }
}
