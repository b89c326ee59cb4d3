package io.awp.internal.concurrent;

import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets the rare side of a handshake pay for both sides.
 *
 * <p>In a store-then-load handshake each side stores its own word and then loads the other's, and both need a fence in
 * between. Here the hot side has none. The rare side stores, brings the hot thread to a safepoint, and then loads.
 *
 * <p>This assumes two things of the JVM, which hold for HotSpot on every processor. Taking another thread's stack stops
 * that thread at a point in its program, or finds it stopped. And all that it stored before that point is then visible,
 * while its volatile loads after that point see what was stored before the stack was asked for. So either the rare side
 * sees the hot side's store, or the hot side sees the rare side's.
 *
 * <p>If a security manager denies the stack, the rare side instead waits far longer than any processor delays a store.
 */
public final class Safepoints {
    private static final long SETTLE_NANOS = 1_000_000;

    private Safepoints() {}

    /** Brings a thread to a safepoint, and returns its stack there, which is empty if that is denied. */
    public static StackTraceElement[] await(Thread thread) {
        VarHandle.fullFence();
        try {
            return thread.getStackTrace();
        } catch (RuntimeException e) {
            settle();
            return new StackTraceElement[0];
        } finally {
            VarHandle.fullFence();
        }
    }

    /** Brings all threads to a safepoint, for when the hot side may be any of them. */
    public static void awaitAll() {
        VarHandle.fullFence();
        try {
            var unused = Thread.getAllStackTraces();
        } catch (RuntimeException e) {
            settle();
        }
        VarHandle.fullFence();
    }

    private static void settle() {
        long began = System.nanoTime();
        while (System.nanoTime() - began < SETTLE_NANOS) {
            LockSupport.parkNanos(SETTLE_NANOS);
        }
    }
}
