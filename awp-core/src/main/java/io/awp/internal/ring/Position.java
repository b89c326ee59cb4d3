package io.awp.internal.ring;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A shared number on a cache line of its own, with a companion that the same threads use. */
final class Position extends Padded {
    private static final VarHandle VALUE = Handles.field(MethodHandles.lookup(), "value", long.class);
    private static final VarHandle COMPANION = Handles.field(MethodHandles.lookup(), "companion", long.class);

    private volatile long value;
    private volatile long companion;

    @SuppressWarnings("unused")
    private long consumed;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    Position(long value, long companion) {
        this.value = value;
        this.companion = companion;
    }

    long get() {
        return value;
    }

    void set(long next) {
        value = next;
    }

    void setRelease(long next) {
        VALUE.setRelease(this, next);
    }

    boolean compareAndSet(long expected, long next) {
        return VALUE.compareAndSet(this, expected, next);
    }

    void setBits(long bits) {
        long unused = (long) VALUE.getAndBitwiseOr(this, bits);
    }

    /** Keeps the compiler from dropping the loads that made a value. */
    void consume(long anything) {
        consumed = anything;
    }

    long companion() {
        return companion;
    }

    void setCompanionRelease(long next) {
        COMPANION.setRelease(this, next);
    }
}
