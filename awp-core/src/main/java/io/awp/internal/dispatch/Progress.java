package io.awp.internal.dispatch;

/** When a count last moved, as far as those who look at it can tell. It spares the worker a clock read. */
final class Progress {
    private long count;
    private long movedAtNanos = System.nanoTime();

    /** Takes a look, and returns the nanoseconds since the count was first seen at its value. */
    synchronized long observe(long seen) {
        long now = System.nanoTime();
        if (seen > count) {
            count = seen;
            movedAtNanos = now;
        }
        return now - movedAtNanos;
    }
}
