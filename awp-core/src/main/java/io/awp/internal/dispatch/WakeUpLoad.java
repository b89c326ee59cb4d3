package io.awp.internal.dispatch;

/**
 * Notices when a producer does nothing but wake threads. It is then so slow that no one thread's traffic looks dense, and
 * only naps all round can free it. A pool has one, which is touched only beside a system call, and may miscount in a race.
 */
final class WakeUpLoad {
    /** So many wake-ups in a row, each this soon after the last, are an overload. */
    private static final int STREAK = 48;

    private static final long BACK_TO_BACK_NANOS = 2_000;
    private static final long OVERLOAD_NANOS = 1_000_000;

    private volatile long overloadedUntil = System.nanoTime();
    private long lastEnded;
    private int streak;

    void count(long beganNanos, long endedNanos) {
        streak = beganNanos - lastEnded < BACK_TO_BACK_NANOS ? streak + 1 : 0;
        lastEnded = endedNanos;
        if (streak >= STREAK) {
            overloadedUntil = endedNanos + OVERLOAD_NANOS;
        }
    }

    boolean isOverloaded(long now) {
        return now - overloadedUntil < 0;
    }
}
