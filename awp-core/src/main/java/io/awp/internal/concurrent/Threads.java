package io.awp.internal.concurrent;

import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Bounded waits that an interrupt does not cut short. The caller keeps its interrupt flag. */
public final class Threads {
    private static final long FIRST_POLL_NANOS = 20_000;
    private static final long LAST_POLL_NANOS = 1_000_000;

    /** One interruptible attempt to wait. */
    public interface TimedWait {
        void await(long nanos) throws InterruptedException;
    }

    private Threads() {}

    /** Converts a duration, capped at over 70 years so that sums of times cannot overflow. */
    public static long nanos(Duration duration) {
        return Math.min(Long.MAX_VALUE / 4, TimeUnit.NANOSECONDS.convert(duration));
    }

    /** Makes a daemon thread, which is not started. */
    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Waits for a thread to end. It polls, because {@link Thread#join} takes a monitor that user code may hold. */
    public static void join(Thread thread, long untilNanos) {
        boolean interrupted = false;
        long pause = FIRST_POLL_NANOS;
        while (thread.isAlive() && untilNanos - System.nanoTime() > 0) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(pause);
            pause = Math.min(2 * pause, LAST_POLL_NANOS);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    public static void await(BooleanSupplier done, TimedWait wait, long untilNanos) {
        boolean interrupted = false;
        while (!done.getAsBoolean() && untilNanos - System.nanoTime() > 0) {
            try {
                wait.await(untilNanos - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether a thread is virtual. JDK 17 has no method to ask. */
    public static boolean isVirtual(Thread thread) {
        Class<?> type = thread.getClass();
        return type.getClassLoader() == null && type.getName().endsWith("VirtualThread");
    }

    /** Throws what user code threw, wrapped if it is checked. */
    public static RuntimeException rethrow(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        throw thrown instanceof RuntimeException unchecked
                ? unchecked
                : new UndeclaredThrowableException(thrown, Text.of(thrown));
    }
}
