package io.awp.internal.pool;

import io.awp.ShutdownReport;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.event.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Drains all pools when the JVM exits. They share one hook, so that a pipeline of pools drains as a whole. The hook is there
 * only while a pool is, so a class loader whose pools are closed can be unloaded.
 */
final class ExitHook {
    /** The JVM starts all hooks at once. The user's own get this long to submit their last frames, or to close a pool. */
    private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Each pool's timeout. A running pool's threads keep it reachable, and a threadless one may simply be dropped. */
    private static final Map<Pool, Duration> POOLS = new WeakHashMap<>();

    private static @Nullable Thread hook;

    private ExitHook() {}

    static void add(Pool pool, Duration timeout) {
        synchronized (POOLS) {
            if (hook == null) {
                Thread thread = new Thread(null, ExitHook::drainAll, "awp-exit", 0, false);
                thread.setContextClassLoader(null);
                try {
                    Runtime.getRuntime().addShutdownHook(thread);
                } catch (IllegalStateException | SecurityException e) {
                    // The JVM is exiting already, or allows no hook. Whoever starts a pool there must close it.
                    return;
                }
                hook = thread;
            }
            POOLS.put(pool, timeout);
        }
        pool.driver().shutdown().whenOver(() -> remove(pool));
    }

    private static void remove(Pool pool) {
        synchronized (POOLS) {
            POOLS.remove(pool);
            if (POOLS.isEmpty() && hook != null) {
                try {
                    Runtime.getRuntime().removeShutdownHook(hook);
                    hook = null;
                } catch (IllegalStateException e) {
                    // The JVM is exiting, so the hook is running or has run.
                }
            }
        }
    }

    private static Map<Pool, Duration> pools() {
        synchronized (POOLS) {
            return new HashMap<>(POOLS);
        }
    }

    private static void drainAll() {
        long began = System.nanoTime();
        while (!pools().isEmpty() && System.nanoTime() - began < HEAD_START_NANOS) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        Map<Pool, Duration> pools = pools();
        pools.keySet().forEach(pool -> pool.driver().shutdown().announceDrain());
        pools.forEach(Pool::requestShutdown);
        // A threadless pool drains on whoever waits for it, so each pool gets a thread.
        List<Thread> waiters = new ArrayList<>();
        pools.forEach((pool, timeout) ->
                waiters.add(Threads.daemon(pool.name() + "-exit", () -> awaitReport(pool, timeout))));
        waiters.forEach(Thread::start);
        long until = System.nanoTime()
                + TimeUnit.SECONDS.toNanos(10)
                + pools.values().stream().mapToLong(Threads::nanos).max().orElse(0);
        for (Thread waiter : waiters) {
            while (waiter.isAlive() && until - System.nanoTime() > 0) {
                pools.keySet().forEach(pool -> pool.driver().shutdown().excuseExitingCalls());
                Threads.join(waiter, System.nanoTime() + 5 * POLL_NANOS);
            }
        }
    }

    private static void awaitReport(Pool pool, Duration timeout) {
        try {
            ShutdownReport report = pool.shutdown(timeout);
            if (!report.isClean()) {
                Log.write(System.Logger.Level.WARNING, report.toString(), null);
            }
        } catch (RuntimeException | Error e) {
            Log.write(System.Logger.Level.WARNING, pool + " did not drain at the JVM's exit", e);
        }
    }
}
