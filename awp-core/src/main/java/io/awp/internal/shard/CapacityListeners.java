package io.awp.internal.shard;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * One-shot callbacks that wait for room in a shard. Unlike parked producers they hold no place in the queue.
 *
 * <p>None is missed. A caller sets {@link ShardFlags#WATCHED}, looks for room, and wakes the workers. A worker that has
 * made room without seeing the flag sees it in its next turn, and the supervisor looks too, in case that turn is long in
 * coming. Callbacks are handed on under the lock, so all are on their way by the time that a close returns.
 */
final class CapacityListeners {
    private record Listener(int span, Runnable callback, Executor courier) {}

    private final ShardFlags flags;
    private final RingChain rings;

    /** The oldest comes last. */
    private final List<Listener> listeners = new ArrayList<>();

    CapacityListeners(ShardFlags flags, RingChain rings) {
        this.flags = flags;
        this.rings = rings;
    }

    /** Returns false, and keeps nothing, if the callback is due already. The courier must not block or call it. */
    synchronized boolean add(int span, Runnable callback, Executor courier) {
        flags.set(ShardFlags.WATCHED);
        try {
            boolean due = isDue(span);
            if (!due) {
                listeners.add(0, new Listener(span, callback, courier));
            }
            return !due;
        } finally {
            clearIfEmpty();
        }
    }

    void check() {
        if (flags.has(ShardFlags.WATCHED)) {
            sendDue();
        }
    }

    private synchronized void sendDue() {
        for (int i = listeners.size() - 1; i >= 0; i--) {
            Listener listener = listeners.get(i);
            if (isDue(listener.span)) {
                listener.courier.execute(listener.callback);
                listeners.remove(i);
            }
        }
        clearIfEmpty();
    }

    private void clearIfEmpty() {
        if (listeners.isEmpty()) {
            flags.clear(ShardFlags.WATCHED);
        }
    }

    private boolean isDue(int span) {
        return flags.has(ShardFlags.CLOSING | ShardFlags.CLOSED | ShardFlags.FAILED)
                || (!flags.has(ShardFlags.WAITERS | ShardFlags.QUARANTINED | ShardFlags.HELD_BACK)
                        && rings.current().hasRoom(span));
    }
}
