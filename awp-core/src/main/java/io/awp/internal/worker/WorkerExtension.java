package io.awp.internal.worker;

import io.awp.Key;
import io.awp.internal.config.PoolConfig;

/** What a layer above the engine adds to one worker. It outlives restarts, and only the worker's owner calls it. */
public interface WorkerExtension {
    /** Does what is due between batches, and returns the number of steps. It calls user code through the instance. */
    int run(WorkerInstance instance, EventLoop loop);

    /** Whether {@link #run} has something to do that does not wait for the clock. */
    boolean hasWork(WorkerInstance instance);

    /** When it must run next, on the pool's clock; or {@link PoolConfig#NEVER}. */
    long nextDeadline();

    /** A call for a key threw an {@link Error} or was abandoned, so the key's state is suspect. It must not allocate. */
    void distrust(Key key, boolean abandoned);
}
