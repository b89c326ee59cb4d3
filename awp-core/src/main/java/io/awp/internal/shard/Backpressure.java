package io.awp.internal.shard;

import io.awp.RejectedException;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.event.Flight;
import io.awp.internal.ring.Ring;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a producer does when it cannot just reserve. It checks that it may write at all; and if its record does not fit,
 * it yields, then queues and parks. It does not spin: behind a full ring a microsecond does not matter, and the worker may
 * need the core.
 *
 * <p>It yields even when others are queued, though it may not reserve then. That lets a short queue drain. If
 * every newcomer joined at once, the queue would never empty, and each frame would cost a context switch.
 */
final class Backpressure {
    private static final int YIELDS = 32;

    /**
     * How long it yields at least if the workers spin. A thread may take that long to come round to this ring, and waking the
     * producer would cost that thread, which is the bottleneck, a system call.
     */
    private static final long SPINNING_YIELD_NANOS = 2_000_000;

    /** The timer of a waiter's first park: see {@link WaitQueue}. */
    private static final long RECHECK_NANOS = 1_000_000;

    private static final long HELD_BACK_NANOS = 200_000;

    private final Shard shard;

    private final Publication publication;
    private final long yieldNanos;

    /** It is set, if at all, before any producer has the pool. */
    private @Nullable Runnable roomMaker;

    Backpressure(Shard shard, Publication publication, boolean workersSpin) {
        this.shard = shard;
        this.publication = publication;
        this.yieldNanos = workersSpin ? SPINNING_YIELD_NANOS : 0;
    }

    void makeRoomWith(Runnable step) {
        roomMaker = step;
    }

    /**
     * Returns a reserved position, or {@link Ring#FULL} once the timeout has passed.
     *
     * <p>It is one long method on purpose. HotSpot inlines a callee of up to 325 bytecodes once it has run a hundred
     * times, and a claim with all this inside would be too big to be inlined into the user's code.
     */
    long reserve(int span, long timeoutNanos) {
        Shard shard = this.shard;
        ShardFlags flags = shard.flags();
        shard.requireOpen();
        shard.requireProducer();

        if (roomMaker != null && !shard.rings().current().hasRoom(span)) {
            roomMaker.run();
        }
        long position = flags.has(ShardFlags.WAITERS) || isHeldBack() ? Ring.FULL : tryReserve(span);
        if (position >= 0) {
            return position;
        }
        shard.endNaps();
        if (timeoutNanos == Publication.FIRST_TRY) {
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
        Actor worker = Actor.currentWorker();
        WaitQueue.Waiter waiter = null;
        Object flightEvent = null;
        try {
            if (worker != null) {
                worker.setBlocker(shard);
            }
            long joinedAfter = 0;
            for (long attempt = 0; position < 0; attempt++) {
                long waited = System.nanoTime() - began;
                long left = timeoutNanos - waited;
                if (left <= 0) {
                    counters.countFullRejection();
                    break;
                }
                if (attempt < YIELDS || waited < yieldNanos) {
                    Thread.yield();
                } else if (waiter == null && isHeldBack()) {
                    // In the queue, it would be woken by each frame that makes room.
                    park(Math.min(left, HELD_BACK_NANOS));
                } else if (waiter == null) {
                    flightEvent = shard.isScratch() ? null : Flight.beginWait();
                    waiter = shard.waiters().join(span);
                    joinedAfter = System.nanoTime() - began;
                } else {
                    requireAbleToWait();
                    park(waited - joinedAfter >= RECHECK_NANOS ? left : Math.min(left, RECHECK_NANOS));
                }
                shard.requireOpen();
                requireNotInterrupted();
                if (waiter == null
                        ? !flags.has(ShardFlags.WAITERS) && !isHeldBack()
                        : shard.waiters().isFirst(waiter)) {
                    position = tryReserve(span);
                }
            }
            return position;
        } finally {
            if (worker != null) {
                worker.setBlocker(null);
            }
            counters.addBlockedNanos(System.nanoTime() - began);
            if (waiter != null) {
                leaveQueue(waiter, flightEvent);
            }
        }
    }

    /** The pool's own workers are never held back, as they are what ends that. */
    private boolean isHeldBack() {
        return shard.flags().has(ShardFlags.HELD_BACK) && !shard.isCallerAWorker();
    }

    private long tryReserve(int span) {
        while (true) {
            ShardRing ring = shard.rings().current();
            // Looking first spares the tail's cache line a write for each failed attempt.
            if (!ring.hasRoom(span)) {
                return Ring.FULL;
            }
            long position = publication.tryReserve(ring, span, ShardFlags.REFUSING);
            if (position >= 0) {
                return position;
            }
            shard.requireOpen();
            shard.requireProducer();
        }
    }

    private void park(long nanos) {
        if (nanos > Long.MAX_VALUE / 2) {
            LockSupport.park(shard);
        } else {
            LockSupport.parkNanos(shard, nanos);
        }
    }

    private void leaveQueue(WaitQueue.Waiter waiter, @Nullable Object flightEvent) {
        try {
            shard.waiters().leave(waiter);
            shard.signalRoom();
            Flight.endWait(flightEvent, shard.poolName(), shard.index());
        } catch (Error e) {
            // The caller may hold a reservation by now, which nobody will finish.
            shard.fault = e;
            throw e;
        }
    }

    private void requireAbleToWait() {
        String why = shard.whyCallerCannotWait();
        if (why != null) {
            throw shard.refuse(RejectedException.Reason.SELF_WAIT, why);
        }
        requireNotInterrupted();
    }

    private void requireNotInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw shard.refuse(
                    RejectedException.Reason.INTERRUPTED,
                    "is full, and the thread that would wait for room is interrupted");
        }
    }
}
