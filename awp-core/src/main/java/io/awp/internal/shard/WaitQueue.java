package io.awp.internal.shard;

import io.awp.internal.ring.Ring;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A shard's parked producers, first come first served. Only the first may reserve, and newcomers stay out while {@link
 * ShardFlags#WAITERS} is set. A waiter holds no ring space, so it can leave at any time.
 *
 * <p>A waiter becomes first and then reads the head. A worker that sees the flag publishes the head, fences, and reads who
 * is first, so one side sees the other. A worker that does not see the flag yet pays no fence, and each side may miss the
 * other. So a waiter's first park has a timer, and the worker looks at the flag again in its next turn.
 *
 * <p>The list is intrusive and keeps its nodes, because the JDK's fair locks allocate one for every wait.
 */
final class WaitQueue {
    static final class Waiter {
        private volatile @Nullable Thread thread;
        private volatile int span;
        private @Nullable Waiter previous;
        private @Nullable Waiter next;
    }

    private final ShardFlags flags;
    private volatile @Nullable Waiter first;
    private @Nullable Waiter last;
    private @Nullable Waiter spare = new Waiter();

    WaitQueue(ShardFlags flags) {
        this.flags = flags;
    }

    /** Queues the calling thread for room for a record. */
    synchronized Waiter join(int span) {
        Waiter waiter = spare != null ? spare : new Waiter();
        spare = waiter.next;
        waiter.thread = Thread.currentThread();
        waiter.span = span;
        waiter.previous = last;
        waiter.next = null;
        if (last == null) {
            first = waiter;
            flags.set(ShardFlags.WAITERS);
        } else {
            last.next = waiter;
        }
        last = waiter;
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
        waiter.thread = null;
        waiter.previous = null;
        waiter.next = spare;
        spare = waiter;
        if (last == null) {
            flags.clear(ShardFlags.WAITERS);
        }
    }

    boolean isFirst(Waiter waiter) {
        return first == waiter;
    }

    /** Wakes the first waiter if its record fits. If the node has been reused meanwhile, its last user has done that. */
    void wakeFirst(Ring ring) {
        Waiter waiter = first;
        if (waiter != null && ring.hasRoom(waiter.span)) {
            LockSupport.unpark(waiter.thread);
        }
    }

    synchronized void wakeAll() {
        for (Waiter waiter = first; waiter != null; waiter = waiter.next) {
            LockSupport.unpark(waiter.thread);
        }
    }
}
