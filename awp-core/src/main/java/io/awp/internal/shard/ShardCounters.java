package io.awp.internal.shard;

import io.awp.RejectedException.Reason;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** What a shard counts off the fast path. Any thread may read it. */
public final class ShardCounters {
    private final Map<Reason, AtomicLong> refusals = new EnumMap<>(Reason.class);
    private final AtomicLong fullRefusals = new AtomicLong();
    private final AtomicLong blocks = new AtomicLong();
    private final AtomicLong blockedNanos = new AtomicLong();
    private final AtomicLong wakeUps = new AtomicLong();
    private final AtomicLong maxDepthBytes = new AtomicLong();

    ShardCounters() {
        for (Reason reason : Reason.values()) {
            refusals.put(reason, new AtomicLong());
        }
    }

    void countRefusal(Reason reason) {
        Objects.requireNonNull(refusals.get(reason)).incrementAndGet();
    }

    public long refusals(Reason reason) {
        return Objects.requireNonNull(refusals.get(reason), "reason").get();
    }

    void countFullRefusal() {
        fullRefusals.incrementAndGet();
    }

    public long fullRefusals() {
        return fullRefusals.get();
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

    void countWakeUp() {
        wakeUps.incrementAndGet();
    }

    public long wakeUps() {
        return wakeUps.get();
    }

    public void sawDepth(long bytes) {
        if (bytes > maxDepthBytes.get()) {
            maxDepthBytes.accumulateAndGet(bytes, Math::max);
        }
    }

    public long maxDepthBytes() {
        return maxDepthBytes.get();
    }
}
