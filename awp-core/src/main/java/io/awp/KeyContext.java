package io.awp;

import io.awp.internal.keyed.KeyState;

/** What a {@link KeyHandler} knows of its key, and its timers. It may be kept. */
public sealed interface KeyContext permits KeyState {
    /** Why a key's handler was made. Later releases may add reasons. */
    enum StartReason {
        /** The key has had none. */
        FIRST_FRAME,
        /** The one before it, or one of the key's tasks, threw an {@link Error} under {@link ErrorPolicy#RESTART}. */
        AFTER_ERROR,
        /** A call of the one before it was abandoned under {@link StallPolicy#RESTART}, and may still be running. */
        AFTER_STALL
    }

    /** Returns the key. */
    Key key();

    /** Returns why the handler was made. */
    StartReason startReason();

    /** Returns the key's worker. */
    WorkerContext worker();

    /**
     * Returns the time on the pool's {@link WorkerPool.Builder#clock}, which deadlines are measured on. A {@linkplain
     * WorkerPool.Builder#recordTo recording} keeps each reading of a call, for its replay.
     */
    long nanoTime();

    /**
     * Sets a timer, in place of any earlier deadline that it had. It fires once, never early, and never before a frame
     * of the shard that was accepted before its deadline, so a backlog does not make a live symbol look stale. Frames
     * that came later may be handled first. Timers that are due fire in the order of their deadlines, and then of their
     * scheduling. A shutdown does not wait for timers. Another key's earlier frame may come later only if that key is
     * {@linkplain StallPolicy#ISOLATE isolated}, or is conflated and several threads were writing to it.
     *
     * <p>It allocates only the first time that the key uses a number.
     *
     * @param timer a number of your choice, from 0 to 63
     * @throws IllegalStateException unless the caller is the key's worker, and the key still has this handler
     */
    void schedule(int timer, long deadlineNanos);

    /**
     * Keeps a timer from firing, if it is set.
     *
     * @throws IllegalStateException as {@link #schedule} does
     */
    void cancel(int timer);
}
