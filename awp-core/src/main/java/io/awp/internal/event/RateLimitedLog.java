package io.awp.internal.event;

import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Logs at most one failure a second, and says how many it left out. The line is made and written by an executor. */
public final class RateLimitedLog {
    private final String poolName;
    private final Executor writer;
    private final RateLimit limit = new RateLimit();

    RateLimitedLog(String poolName, Executor writer) {
        this.poolName = poolName;
        this.writer = writer;
    }

    /** It does not throw, even on a full heap. */
    public void warn(Supplier<String> message, Throwable error) {
        try {
            long missed = limit.tryPass();
            if (missed != RateLimit.REFUSED) {
                writer.execute(() -> Log.write(
                        System.Logger.Level.WARNING,
                        "pool " + poolName + ": " + message.get()
                                + (missed == 0 ? "" : " (" + missed + " more not logged)"),
                        error));
            }
        } catch (OutOfMemoryError e) {
            // There is no room to report it.
        }
    }
}
