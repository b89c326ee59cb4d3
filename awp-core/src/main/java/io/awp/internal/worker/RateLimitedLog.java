package io.awp.internal.worker;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Logs at most one failure a second, and says how many it left out. Logging is not set up until it is needed. */
public final class RateLimitedLog {
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String poolName;
    private final AtomicLong nextAllowed = new AtomicLong(System.nanoTime());
    private final AtomicLong skipped = new AtomicLong();

    public RateLimitedLog(String poolName) {
        this.poolName = poolName;
    }

    public void warn(Supplier<String> message, @Nullable Throwable error) {
        long now = System.nanoTime();
        long next = nextAllowed.get();
        if (now - next < 0 || !nextAllowed.compareAndSet(next, now + INTERVAL_NANOS)) {
            skipped.incrementAndGet();
            return;
        }
        long missed = skipped.getAndSet(0);
        write(
                "pool " + poolName + ": " + message.get() + (missed == 0 ? "" : " (" + missed + " more not logged)"),
                error);
    }

    /** Allocates nothing outside a guard, so that it cannot throw even on a full heap. */
    public void warnSafely(String message, Throwable error) {
        try {
            warn(() -> message, error);
        } catch (RuntimeException | Error ignored) {
            // There is no room to report it.
        }
    }

    /** Logs with no limit. A logging back end that throws does not take the calling thread down. */
    public static void write(String message, @Nullable Throwable error) {
        try {
            System.getLogger("io.awp").log(Level.WARNING, message, error);
        } catch (RuntimeException | Error ignored) {
            // There is nowhere left to report it.
        }
    }
}
