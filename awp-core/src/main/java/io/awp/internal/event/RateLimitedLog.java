package io.awp.internal.event;

import io.awp.internal.concurrent.Threads;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Logs at most one failure a second, and says how many it left out. Logging is not set up until it is needed. */
public final class RateLimitedLog {
    private final String poolName;
    private final RateLimit limit = new RateLimit();

    public RateLimitedLog(String poolName) {
        this.poolName = poolName;
    }

    public void warn(Supplier<String> message, @Nullable Throwable error) {
        long missed = limit.tryPass();
        if (missed != RateLimit.REFUSED) {
            write(message.get(), missed, error);
        }
    }

    /** It cannot throw, even on a full heap. */
    public void warnSafely(String message, Throwable error) {
        try {
            warn(() -> message, error);
        } catch (RuntimeException | Error ignored) {
            // There is no room to report it.
        }
    }

    /** Like {@link #warnSafely}, for a thread that may not wait for the logger at all. */
    public void warnInBackground(String message, Throwable error) {
        try {
            long missed = limit.tryPass();
            if (missed != RateLimit.REFUSED) {
                Threads.daemon("awp-log", () -> write(message, missed, error)).start();
            }
        } catch (RuntimeException | Error ignored) {
            // There is no room to report it.
        }
    }

    private void write(String message, long missed, @Nullable Throwable error) {
        String text = "pool " + poolName + ": " + message + (missed == 0 ? "" : " (" + missed + " more not logged)");
        Log.write(System.Logger.Level.WARNING, text, error);
    }
}
