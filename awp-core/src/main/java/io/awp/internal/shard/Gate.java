package io.awp.internal.shard;

import io.awp.internal.ring.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Everything unusual about a shard, in one word. It rarely changes, so on the hot path it costs producers and workers
 * one cached load each time they look.
 */
public final class Gate {
    /** Shutdown has begun. */
    public static final int CLOSED = 1;

    /** Workers take no further frame. */
    public static final int HALTED = 1 << 1;

    public static final int FAILED = 1 << 2;

    /** Producers are queued for room. */
    public static final int WAITERS = 1 << 3;

    /** A worker may be parked. */
    public static final int SLEEPERS = 1 << 4;

    public static final int QUARANTINED = 1 << 5;

    /** Callbacks wait for room. */
    public static final int WATCHED = 1 << 6;

    static final int REFUSING = CLOSED | FAILED | QUARANTINED;

    private static final VarHandle BITS = Handles.field(MethodHandles.lookup(), "bits", int.class);

    @SuppressWarnings("unused")
    private volatile int bits;

    public int get() {
        return bits;
    }

    public boolean has(int anyOf) {
        return (bits & anyOf) != 0;
    }

    /** Sets bits, and orders that before the caller's later loads, whatever their access mode. */
    public void set(int mask) {
        int unused = (int) BITS.getAndBitwiseOr(this, mask);
        VarHandle.fullFence();
    }

    /** Clears bits, and returns whether any was set. */
    boolean clear(int mask) {
        return ((int) BITS.getAndBitwiseAnd(this, ~mask) & mask) != 0;
    }
}
