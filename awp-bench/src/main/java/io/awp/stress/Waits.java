package io.awp.stress;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Waits for threads that a round interrupts at random. They drop the interrupt, and give up if the round hangs. */
final class Waits {
    private Waits() {}

    private interface TimedWait {
        boolean await(long nanos) throws InterruptedException;
    }

    /** Returns whether the latch opened. */
    static boolean uninterruptibly(CountDownLatch latch) {
        return retry(nanos -> latch.await(nanos, TimeUnit.NANOSECONDS));
    }

    /** Returns whether the thread ended. */
    static boolean uninterruptibly(Thread thread) {
        return retry(nanos -> {
            TimeUnit.NANOSECONDS.timedJoin(thread, nanos);
            return !thread.isAlive();
        });
    }

    private static boolean retry(TimedWait wait) {
        long giveUpAt = System.nanoTime() + ThreadSet.PATIENCE.toNanos() / 2;
        while (true) {
            try {
                return wait.await(giveUpAt - System.nanoTime());
            } catch (InterruptedException e) {
                // The interrupt was meant for a submit.
            }
        }
    }
}
