package io.awp.internal.dispatch;

import io.awp.ErrorHandler;
import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.WorkerPool;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.Event;
import io.awp.internal.event.Notifier;
import io.awp.internal.event.RateLimitedLog;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.Shard;
import java.util.function.Supplier;

/** What all workers of a pool share. */
public record PoolContext(
        PoolConfig config,
        KeyTable keys,
        Notifier notifier,
        RateLimitedLog log,
        ErrorHandler errorHandler,
        Supplier<WorkerPool> pool) {

    public static PoolContext of(PoolConfig config, KeyTable keys, Supplier<WorkerPool> pool) {
        Notifier notifier = new Notifier(config);
        ErrorHandler errors = config.callbacks().errorHandler();
        if (errors == null) {
            errors = config.threadless() ? (frame, rethrown) -> {} : logTo(notifier.newLog());
        }
        return new PoolContext(config, keys, notifier, notifier.newLog(), errors, pool);
    }

    private static ErrorHandler logTo(RateLimitedLog log) {
        return (frame, error) -> {
            // The line is written later, when the frame has ended.
            long sequence = frame.sequence();
            Key key = frame.key();
            int length = frame.length();
            log.warn(() -> "the handler failed on frame " + sequence + " of " + key + ", " + length + " bytes", error);
        };
    }

    /** Fails a shard, and tells the listener unless it had failed already. */
    public void fail(Shard shard, Throwable cause) {
        if (shard.fail(cause)) {
            report(PoolEvent.Kind.SHARD_FAILURE, shard, cause);
        }
    }

    /** Fails a shard if an error has struck inside the library. */
    public void failIfFaulty(Shard shard) {
        Throwable fault = shard.fault;
        if (fault != null && shard.failure() == null) {
            fail(shard, fault);
        }
    }

    /** Tells the listener of a failure. It does not throw, even on a full heap. */
    public void report(PoolEvent.Kind kind, Shard shard, Throwable cause) {
        try {
            notifier.post(event(kind, shard).causedBy(cause));
        } catch (OutOfMemoryError e) {
            notifier.countDropped();
        }
    }

    public Event event(PoolEvent.Kind kind, Shard shard) {
        return Event.of(kind, config.name(), shard.index());
    }
}
