package io.awp.internal.shard;

import io.awp.internal.ring.Ring;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A shard's parked producers, first come first served. Only the first may reserve, and newcomers stay out while {@link
 * Gate#WAITERS} is set. A waiter holds no ring space, so it can leave at any time.
 *
 * <p>No wake-up is lost: a waiter becomes first and then reads the head, while a worker publishes the head and then
 * reads who is first. All four accesses are volatile, so one side sees the other. The list is intrusive because the
 * JDK's fair locks allocate a node for every wait.
 */
final class WaitQueue {
    private static final ThreadLocal<Waiter> WAITERS = ThreadLocal.withInitial(Waiter::new);

    /** A thread's reusable node. Outside a queue it refers to nothing of a pool. */
    static final class Waiter {
        private final Thread thread = Thread.currentThread();
        private volatile int shape;
        private @Nullable Waiter previous;
        private @Nullable Waiter next;
    }

    private final Gate gate;
    private volatile @Nullable Waiter first;
    private @Nullable Waiter last;

    WaitQueue(Gate gate) {
        this.gate = gate;
    }

    /** Queues the calling thread for room for a record of this shape. */
    Waiter join(int shape) {
        Waiter waiter = WAITERS.get();
        waiter.shape = shape;
        synchronized (this) {
            waiter.previous = last;
            if (last == null) {
                first = waiter;
                gate.set(Gate.WAITERS);
            } else {
                last.next = waiter;
            }
            last = waiter;
        }
        return waiter;
    }

    /** Removes a waiter. The caller must then call {@link #wakeFirst}. */
    synchronized void leave(Waiter waiter) {
        if (waiter.previous == null) {
            first = waiter.next;
        } else {
            waiter.previous.next = waiter.next;
        }
        if (waiter.next == null) {
            last = waiter.previous;
        } else {
            waiter.next.previous = waiter.previous;
        }
        waiter.previous = null;
        waiter.next = null;
        if (last == null) {
            gate.clear(Gate.WAITERS);
        }
    }

    boolean isFirst(Waiter waiter) {
        return first == waiter;
    }

    /** Wakes the first waiter if its record fits. */
    void wakeFirst(Ring ring) {
        Waiter waiter = first;
        if (waiter != null && ring.hasRoom(waiter.shape)) {
            LockSupport.unpark(waiter.thread);
        }
    }

    synchronized void wakeAll() {
        for (Waiter waiter = first; waiter != null; waiter = waiter.next) {
            LockSupport.unpark(waiter.thread);
        }
    }
}
