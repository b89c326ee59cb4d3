package io.awp.internal.pool;

import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import io.awp.internal.event.Log;
import io.awp.internal.supervision.ShutdownCoordinator;
import java.time.Duration;

/** Drains a pool when the JVM exits, and lets go of it once it has shut down. */
final class ExitHook {
    private ExitHook() {}

    static void install(WorkerPool pool, Duration timeout, ShutdownCoordinator shutdown) {
        Thread hook = new Thread(() -> drain(pool, timeout), pool.name() + "-exit");
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException | SecurityException e) {
            pool.halt(timeout);
            throw new IllegalStateException(
                    "drainOnExit is set, but no shutdown hook can be added: " + e.getMessage(), e);
        }
        shutdown.whenOver(() -> remove(hook));
    }

    private static void drain(WorkerPool pool, Duration timeout) {
        ShutdownReport report = pool.shutdown(timeout);
        if (!report.isClean()) {
            Log.write(System.Logger.Level.WARNING, report.toString(), null);
        }
    }

    private static void remove(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The JVM is exiting, so the hook is running or has run.
        }
    }
}
