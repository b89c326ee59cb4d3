package io.awp.internal.shard;

import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Everything unusual about a shard, in one word. It rarely changes, so on the hot path it costs producers and workers
 * one cached load each time they look.
 */
public final class ShardFlags extends Padded {
    /** A shutdown has closed the shard to all producers. */
    public static final int CLOSED = 1;

    /** Every frame that was accepted without seeing {@link #CLOSED} is visible, so a worker may stop at the tail. */
    public static final int DRAINING = 1 << 1;

    /** Workers take no further frame, and stop. */
    public static final int HALTED = 1 << 2;

    /** Workers make no further call, and wait for the shard to be reopened or closed. */
    public static final int FAILED = 1 << 3;

    public static final int QUARANTINED = 1 << 4;

    /** Producers are queued for room. */
    public static final int WAITERS = 1 << 5;

    /** Callbacks wait for room. */
    public static final int WATCHED = 1 << 6;

    /** A worker's thread may be parked. */
    public static final int SLEEPERS = 1 << 7;

    /** A barrier has yet to be passed. */
    public static final int BARRIERS = 1 << 8;

    /** The workers read a ring that has been replaced. */
    public static final int REPLACED = 1 << 9;

    /** An abandoned call has been shut out of a ring, and may yet commit there. It is never cleared. */
    static final int EVICTED = 1 << 10;

    /** An urgent task waits. */
    public static final int URGENT = 1 << 11;

    /** Each frame gets a time or a {@link Trailer}, so producers never take the fast path. It is set from the start, or never. */
    static final int ANNOTATED = 1 << 12;

    /** A drain has begun, and only handlers may still submit. */
    public static final int CLOSING = 1 << 13;

    /** A drain waits for the last frames that handlers have passed on, so timers, ticks and agents start no more. */
    public static final int SETTLING = 1 << 14;

    /** Emitted frames wait for room somewhere in the pool, so outside producers must wait too. */
    public static final int HELD_BACK = 1 << 15;

    /** The bits above the flags count {@link #announce}ments. */
    private static final int ANNOUNCEMENT = 1 << 16;

    /** Workers take no further frame. */
    public static final int STOPPED = HALTED | FAILED;

    public static final int REFUSING = CLOSED | FAILED | QUARANTINED;

    /** Somebody waits for the workers to make room. */
    public static final int ROOM_WANTED = WAITERS | WATCHED;

    /** A worker needs a turn even if its ring is empty. */
    public static final int ATTENTION = DRAINING | STOPPED | ROOM_WANTED | BARRIERS | REPLACED | URGENT;

    private static final VarHandle BITS = Handles.field(MethodHandles.lookup(), "bits", long.class);

    /** A long, because the JVM would put a narrower field after the padding. */
    private volatile long bits;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    public int get() {
        return (int) bits;
    }

    public boolean has(int anyOf) {
        return (bits & anyOf) != 0;
    }

    /** Sets bits, and orders that before the caller's later loads, whatever their access mode. */
    public void set(int mask) {
        long unused = (long) BITS.getAndBitwiseOr(this, (long) mask);
        VarHandle.fullFence();
    }

    /** Clears bits, and returns whether any was set. */
    public boolean clear(int mask) {
        return ((long) BITS.getAndBitwiseAnd(this, ~(long) mask) & mask) != 0;
    }

    /** Changes the word but no flag, which makes the workers break off their run of frames and look around. */
    public void announce() {
        long unused = (long) BITS.getAndAdd(this, (long) ANNOUNCEMENT);
    }
}
