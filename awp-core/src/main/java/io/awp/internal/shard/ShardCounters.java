package io.awp.internal.shard;

import io.awp.RejectedException.Reason;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** What a shard counts off the fast path. Any thread may read it. */
public final class ShardCounters {
    private final Map<Reason, AtomicLong> rejections = new EnumMap<>(Reason.class);
    private final AtomicLong fullRejections = new AtomicLong();
    private final AtomicLong blocks = new AtomicLong();
    private final AtomicLong blockedNanos = new AtomicLong();
    private final AtomicLong wakeups = new AtomicLong();
    private final AtomicLong maxDepthBytes = new AtomicLong();

    ShardCounters() {
        for (Reason reason : Reason.values()) {
            rejections.put(reason, new AtomicLong());
        }
    }

    void countRejection(Reason reason) {
        Objects.requireNonNull(rejections.get(reason)).incrementAndGet();
    }

    public long rejections(Reason reason) {
        return Objects.requireNonNull(rejections.get(reason), "reason").get();
    }

    void countFullRejection() {
        fullRejections.incrementAndGet();
    }

    public long fullRejections() {
        return fullRejections.get();
    }

    void countBlock() {
        blocks.incrementAndGet();
    }

    public long blocks() {
        return blocks.get();
    }

    void addBlockedNanos(long nanos) {
        blockedNanos.addAndGet(nanos);
    }

    public long blockedNanos() {
        return blockedNanos.get();
    }

    void countWakeup() {
        wakeups.incrementAndGet();
    }

    public long wakeups() {
        return wakeups.get();
    }

    public void sawDepth(long bytes) {
        for (long most = maxDepthBytes.get(); bytes > most; most = maxDepthBytes.get()) {
            maxDepthBytes.compareAndSet(most, bytes);
        }
    }

    public long maxDepthBytes() {
        return maxDepthBytes.get();
    }
}
