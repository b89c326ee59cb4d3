package io.awp.internal.conflation;

import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The conflated keys that have become pending since the worker last looked, newest first. They are linked by id, as storing a
 * reference costs a garbage collector's barrier.
 */
final class PendingStack extends Padded {
    static final int NO_KEY = -1;

    private static final VarHandle TOP = Handles.field(MethodHandles.lookup(), "top", long.class);

    private volatile long top = NO_KEY;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    void push(ConflationSlot slot) {
        long below;
        do {
            below = top;
            slot.setNext((int) below);
        } while (!TOP.compareAndSet(this, below, (long) slot.key.id()));
    }

    boolean isEmpty() {
        return top == NO_KEY;
    }

    /** Takes all keys, and returns the id of the newest. */
    int popAll() {

        return (int) (long) TOP.getAndSet(this, (long) NO_KEY);
    }
}
