package io.awp.internal.event;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Lets one thing a second through, and counts the rest. Any thread may use it. */
public final class RateLimit {
    /** What {@link #tryPass} returns for one that must be left out. */
    public static final long REFUSED = -1;

    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final AtomicLong nextAllowed = new AtomicLong(System.nanoTime());
    private final AtomicLong skipped = new AtomicLong();

    /** Returns how many were left out since the last that passed, or {@link #REFUSED}. */
    public long tryPass() {
        long now = System.nanoTime();
        long next = nextAllowed.get();
        if (now - next < 0 || !nextAllowed.compareAndSet(next, now + INTERVAL_NANOS)) {
            skipped.incrementAndGet();
            return REFUSED;
        }
        return skipped.getAndSet(0);
    }
}
