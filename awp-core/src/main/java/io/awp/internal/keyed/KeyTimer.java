package io.awp.internal.keyed;

import org.jspecify.annotations.Nullable;

/** One numbered timer of one key, which is also its entry in the {@link TimerHeap}. */
final class KeyTimer {
    static final int NOT_IN_HEAP = -1;

    final KeyState state;
    final int number;
    final @Nullable KeyTimer next;

    // What the handler has asked for.
    boolean armed;
    long deadline;

    /** Counts the worker's schedulings, and so breaks ties. */
    long order;

    // Where the heap has it, which is never later.
    long heapDeadline;
    long heapOrder;
    int heapIndex = NOT_IN_HEAP;

    KeyTimer(KeyState state, int number, @Nullable KeyTimer next) {
        this.state = state;
        this.number = number;
        this.next = next;
    }

    boolean isBefore(KeyTimer other) {
        return heapDeadline != other.heapDeadline ? heapDeadline < other.heapDeadline : heapOrder < other.heapOrder;
    }
}
