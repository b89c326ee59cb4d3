package io.awp.internal.concurrent;

import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets the rare side of a handshake pay for both sides, by waiting.
 *
 * <p>In a store-then-load handshake each side stores its own word and then loads the other's, and both would need a fence
 * in between. Here the frequent side has none. The rare side stores its word, calls {@link #begin}, and loads only after
 * {@link #await}. By then, either the frequent side's store is visible, or that side's load is still to come and will see
 * the rare side's word.
 *
 * <p>This assumes two things, which hold for HotSpot on x86 and ARM. The compiler keeps a release store ahead of a later
 * volatile load of the same thread. And a processor makes a store visible within microseconds, or at once when its thread
 * is descheduled. No other thread is stopped or has to cooperate.
 */
public final class StoreDelay {
    private static final long NANOS = 200_000;

    private StoreDelay() {}

    /** Orders the caller's earlier stores, and returns the time to pass to {@link #await}. */
    public static long begin() {
        VarHandle.fullFence();
        return System.nanoTime();
    }

    /** Returns once any store that another thread made before that time is visible. */
    public static void await(long beganNanos) {
        for (long left; (left = NANOS - (System.nanoTime() - beganNanos)) > 0; ) {
            LockSupport.parkNanos(left);
        }
        VarHandle.fullFence();
    }
}
