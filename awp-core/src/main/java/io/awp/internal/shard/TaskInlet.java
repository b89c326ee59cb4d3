package io.awp.internal.shard;

import io.awp.KeyExecutor;
import io.awp.internal.routing.InternedKey;

/** A {@link KeyExecutor}. */
public final class TaskInlet implements KeyExecutor {
    private final Inlet inlet;
    private final InternedKey key;

    public TaskInlet(Inlet inlet, InternedKey key) {
        this.inlet = inlet;
        this.key = key;
        // Now, so that the first task allocates nothing either.
        inlet.shard().rings().current().notes().tasks();
    }

    @Override
    public void execute(Runnable task) {
        inlet.execute(key, task, Inlet.FOREVER);
    }

    @Override
    public boolean tryExecute(Runnable task) {
        return inlet.execute(key, task, 0);
    }

    @Override
    public String toString() {
        return "executor of " + key;
    }
}
