package io.awp.internal.worker;

import io.awp.internal.shard.Shard;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts a worker's stalled call from a thread of its own. Interrupting a thread in a channel closes that channel,
 * and the close may be as stuck as the call.
 */
final class Interrupter {
    private final Shard shard;

    /** Guarded by the shard's lock. */
    private @Nullable Thread sender;

    Interrupter(Shard shard) {
        this.shard = shard;
    }

    /** The caller holds the shard's lock, and has just flagged the call. */
    void send(Thread target) {
        Thread thread = new Thread(target::interrupt, shard.poolName() + "-interrupter");
        thread.setDaemon(true);
        thread.start();
        sender = thread;
    }

    /** Waits until the interrupt, if any, has arrived. Meanwhile the call can still be abandoned. */
    @SuppressWarnings("ThreadJoinLoop") // The interrupt is meant to be dropped.
    void await() {
        Thread thread;
        synchronized (shard.lock()) {
            thread = sender;
            sender = null;
        }
        while (thread != null && thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException | OutOfMemoryError e) {
                // That was the interrupt, with or without room for its exception, and the sender is about to end.
            }
        }
    }
}
