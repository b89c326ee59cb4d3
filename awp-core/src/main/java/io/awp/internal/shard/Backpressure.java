package io.awp.internal.shard;

import io.awp.RejectedException.Reason;
import io.awp.RetiredKeyException;
import io.awp.internal.recording.Flight;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.SoleUser;
import io.awp.internal.routing.InternedKey;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a producer does when its record does not fit: yield, then queue and park. It does not spin: behind a full ring a
 * microsecond does not matter, and the worker may need the core.
 *
 * <p>It yields even when others are queued, though it may not reserve then. That lets a short queue drain. If
 * every newcomer joined at once, the queue would never empty, and each frame would cost a context switch.
 */
final class Backpressure {
    private static final int YIELDS = 32;

    private final Shard shard;
    private final ClaimRegistry claims;
    private final @Nullable SoleUser soleProducer;

    Backpressure(Shard shard, ClaimRegistry claims, @Nullable SoleUser soleProducer) {
        this.soleProducer = soleProducer;
        this.shard = shard;
        this.claims = claims;
    }

    /**
     * Returns a reserved position, or {@link Ring#FULL} once the timeout has passed.
     *
     * <p>It is one long method on purpose. HotSpot inlines a callee of up to 325 bytecodes once it has run a hundred
     * times, and a claim with all this inside would be too big to be inlined into the user's code.
     *
     * @param claim is moved to the ring that the position is in: here, as even that would make a claim too big
     */
    long reserve(InternedKey key, int shape, long timeoutNanos, @Nullable PoolClaim claim) {
        shard.requireOpen();
        if (soleProducer != null) {
            soleProducer.require();
        }
        if (key.isRetired()) {
            throw new RetiredKeyException(key);
        }
        long position = shard.gate().has(Gate.WAITERS) ? Ring.FULL : tryReserve(shape, key.id(), claim);
        if (position >= 0 || timeoutNanos == Inlet.FIRST_TRY) {
            return position;
        }
        ShardCounters counters = shard.counters();
        counters.sawDepth(shard.rings().current().depthBytes());
        if (timeoutNanos <= 0) {
            counters.countFullRejection();
            return position;
        }
        requireAbleToWait();
        counters.countBlock();
        long began = System.nanoTime();
        WaitQueue.Waiter waiter = null;
        Object flightEvent = null;
        try {
            for (int attempt = 0; position < 0; attempt = Math.min(YIELDS, attempt + 1)) {
                long left = timeoutNanos - (System.nanoTime() - began);
                if (left <= 0) {
                    counters.countFullRejection();
                    break;
                }
                if (attempt < YIELDS) {
                    Thread.yield();
                } else if (waiter == null) {
                    flightEvent = Flight.beginWait();
                    waiter = shard.waiters().join(shape);
                } else if (timeoutNanos == Inlet.FOREVER) {
                    LockSupport.park(shard);
                } else {
                    LockSupport.parkNanos(shard, left);
                }
                shard.requireOpen();
                requireNotInterrupted();
                if (waiter == null
                        ? !shard.gate().has(Gate.WAITERS)
                        : shard.waiters().isFirst(waiter)) {
                    position = tryReserve(shape, key.id(), claim);
                }
            }
            return position;
        } finally {
            if (waiter != null) {
                shard.waiters().leave(waiter);
                shard.wakeProducer();
            }
            counters.addBlockedNanos(System.nanoTime() - began);
            Flight.endWait(flightEvent, shard.poolName(), shard.index());
        }
    }

    private long tryReserve(int shape, int keyId, @Nullable PoolClaim claim) {
        long position;
        do {
            Ring ring = shard.rings().current();
            if (claim != null) {
                claim.moveTo(ring);
            }
            // Looking first spares the tail's cache line a write for each failed attempt.
            position = ring.hasRoom(shape) ? ring.reserve(shape, keyId) : Ring.FULL;
        } while (position == Ring.SEALED);
        return position;
    }

    private void requireAbleToWait() {
        Thread caller = Thread.currentThread();
        if (shard.isWorker(caller)) {
            throw shard.refuse(
                    Reason.SELF_WAIT,
                    "is full, and its own worker cannot wait for room; use trySubmit, or poll a threadless pool");
        }
        if (shard.isAwaitedByStart(caller)) {
            throw shard.refuse(
                    Reason.SELF_WAIT, "is full, and a factory cannot wait while the pool starts; submit from onStart");
        }
        if (claims.hasOpenClaim(caller, shard)) {
            throw shard.refuse(
                    Reason.SELF_WAIT, "is full behind this thread's own open claim; commit or abort it first");
        }
        requireNotInterrupted();
    }

    private void requireNotInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw shard.refuse(Reason.INTERRUPTED, "is full, and the thread that would wait for room is interrupted");
        }
    }
}
