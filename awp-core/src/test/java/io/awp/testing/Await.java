package io.awp.testing;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Polls for conditions, and fails the test if one does not come true. Polling allocates nothing. */
public final class Await {
    /** How long anything that should happen may take: far more than it needs, even on a crowded machine. */
    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final int SPINS = 1_000;

    private Await() {}

    /** Waits until the condition holds. {@code what} completes the sentence "gave up waiting until". */
    public static void until(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (int polls = 0; !condition.getAsBoolean(); polls++) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("gave up waiting until " + what);
            }
            if (polls < SPINS) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(50_000);
            }
        }
    }

    /** Waits until a thread is parked. */
    public static void parked(Thread thread) {
        until(thread.getName() + " parks", () -> isParked(thread));
    }

    /** Returns whether a thread is parked, with or without a timeout. */
    public static boolean isParked(Thread thread) {
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    }
}
