package io.awp.internal.shard;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * One-shot callbacks that wait for room in a shard. Unlike parked producers they hold no place in the queue.
 *
 * <p>None is missed: a caller sets {@link Gate#WATCHED} and then looks for room, while whoever makes room, or closes the
 * shard, does so and then reads the gate. Callbacks are handed on under the lock, so all are on their way by the time
 * that a close returns.
 */
final class RoomWatch {
    private record Watcher(int shape, Runnable callback, Executor courier) {}

    private final Gate gate;
    private final RingChain rings;

    /** The oldest comes last. */
    private final List<Watcher> watchers = new ArrayList<>();

    RoomWatch(Gate gate, RingChain rings) {
        this.gate = gate;
        this.rings = rings;
    }

    /** Returns false, and keeps nothing, if the callback is due already. The courier must not block or call it. */
    synchronized boolean add(int shape, Runnable callback, Executor courier) {
        gate.set(Gate.WATCHED);
        boolean due = isDue(shape);
        if (!due) {
            watchers.add(0, new Watcher(shape, callback, courier));
        }
        clearIfEmpty();
        return !due;
    }

    void check() {
        if (gate.has(Gate.WATCHED)) {
            sendDue();
        }
    }

    private synchronized void sendDue() {
        for (int i = watchers.size() - 1; i >= 0; i--) {
            Watcher watcher = watchers.get(i);
            if (isDue(watcher.shape)) {
                watcher.courier.execute(watcher.callback);
                watchers.remove(i);
            }
        }
        clearIfEmpty();
    }

    private void clearIfEmpty() {
        if (watchers.isEmpty()) {
            gate.clear(Gate.WATCHED);
        }
    }

    private boolean isDue(int shape) {
        return gate.has(Gate.CLOSED | Gate.FAILED)
                || (!gate.has(Gate.WAITERS | Gate.QUARANTINED)
                        && rings.current().hasRoom(shape));
    }
}
