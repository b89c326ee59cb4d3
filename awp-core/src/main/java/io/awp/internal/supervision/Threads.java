package io.awp.internal.supervision;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Bounded waits that an interrupt does not cut short. The caller keeps its interrupt flag. */
public final class Threads {

    /** One interruptible attempt to wait. */
    interface TimedWait {
        void await(long nanos) throws InterruptedException;
    }

    private Threads() {}

    /** Converts a duration, capped at over 70 years so that sums of times cannot overflow. */
    public static long nanos(Duration duration) {
        return Math.min(Long.MAX_VALUE / 4, TimeUnit.NANOSECONDS.convert(duration));
    }

    static void join(Thread thread, long untilNanos) {
        await(() -> !thread.isAlive(), nanos -> TimeUnit.NANOSECONDS.timedJoin(thread, nanos), untilNanos);
    }

    static void await(BooleanSupplier done, TimedWait wait, long untilNanos) {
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
}
