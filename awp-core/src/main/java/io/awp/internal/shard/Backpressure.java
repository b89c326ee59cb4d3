package io.awp.internal.shard;

import io.awp.RejectedException.Reason;
import io.awp.internal.ring.Ring;
import java.util.concurrent.locks.LockSupport;

/**
 * What a producer does when its record does not fit: spin, yield, then queue and park.
 *
 * <p>It spins and yields even when others are queued, though it may not reserve then. That lets a short queue drain. If
 * every newcomer joined at once, the queue would never empty, and each frame would cost a context switch.
 */
final class Backpressure {
    private static final int SPINS = 128;
    private static final int YIELDS = 16;

    private final Shard shard;
    private final ClaimRegistry claims;

    Backpressure(Shard shard, ClaimRegistry claims) {
        this.shard = shard;
        this.claims = claims;
    }

    /** Returns a reserved position, or {@link Ring#FULL} once the timeout has passed. */
    long reserve(int shape, int keyId, long timeoutNanos) {
        long position = tryUnqueued(shape, keyId);
        if (position >= 0 || timeoutNanos <= 0) {
            return position;
        }
        requireAbleToWait();
        long began = System.nanoTime();
        for (int attempt = 0; attempt < SPINS + YIELDS; attempt++) {
            if (attempt < SPINS) {
                Thread.onSpinWait();
            } else if (System.nanoTime() - began >= timeoutNanos) {
                return Ring.FULL;
            } else {
                Thread.yield();
            }
            position = tryUnqueued(shape, keyId);
            if (position >= 0) {
                return position;
            }
        }
        return reserveQueued(shape, keyId, began, timeoutNanos);
    }

    private long reserveQueued(int shape, int keyId, long began, long timeoutNanos) {
        WaitQueue queue = shard.waiters();
        WaitQueue.Waiter waiter = queue.join(shape);
        try {
            while (true) {
                shard.requireOpen();
                requireNotInterrupted();
                long position = queue.isFirst(waiter) ? tryReserve(shape, keyId) : Ring.FULL;
                long left = timeoutNanos - (System.nanoTime() - began);
                if (position >= 0 || left <= 0) {
                    return position;
                }
                if (timeoutNanos == Inlet.FOREVER) {
                    LockSupport.park(shard);
                } else {
                    LockSupport.parkNanos(shard, left);
                }
            }
        } finally {
            queue.leave(waiter);
            shard.wakeProducer();
        }
    }

    private long tryUnqueued(int shape, int keyId) {
        shard.requireOpen();
        return shard.gate().has(Gate.WAITERS) ? Ring.FULL : tryReserve(shape, keyId);
    }

    private long tryReserve(int shape, int keyId) {
        long position;
        do {
            Ring ring = shard.rings().current();
            // Looking first spares the tail's cache line a write for each failed attempt.
            position = ring.hasRoom(shape) ? ring.reserve(shape, keyId) : Ring.FULL;
        } while (position == Ring.SEALED);
        return position;
    }

    private void requireAbleToWait() {
        Thread caller = Thread.currentThread();
        if (shard.isWorker(caller)) {
            throw shard.refuse(Reason.SELF_WAIT, "is full, and its own worker cannot wait for room; use trySubmit");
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
