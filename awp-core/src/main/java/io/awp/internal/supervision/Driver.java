package io.awp.internal.supervision;

import io.awp.ShutdownReport;

/** What runs a pool's workers and drives its shutdown: the {@link Supervisor}, or the callers of a threadless pool. */
public interface Driver {
    /** Starts the workers. If that fails, it stops those that it started. */
    void start();

    ShutdownCoordinator shutdown();

    /** Waits for the report of a shutdown that has begun. */
    ShutdownReport awaitShutdown();

    /** Whether the caller is in one of this pool's callbacks. */
    boolean isCallbackThread();

    /** Whether the caller is in a call of one of this pool's workers. */
    boolean isWorkerThread();

    /** Runs the workers once if that is the caller's job, and returns whether it was. */
    boolean pollIfCallerIsWorker();
}
