package io.awp.internal.supervision;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Bounded waits that an interrupt does not cut short. The caller keeps its interrupt flag. */
final class Threads {

    /** One interruptible attempt to wait. */
    interface TimedWait {
        void await(long nanos) throws InterruptedException;
    }

    private Threads() {}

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
