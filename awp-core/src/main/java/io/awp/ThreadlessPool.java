package io.awp;

import io.awp.internal.pool.CallerPool;

/**
 * A pool that starts no thread: its caller runs the handlers, hooks, tasks and agents. Use it to test handlers, or to
 * run a whole pipeline on one core. Keys, rings, frames and counters are the real ones.
 *
 * <p>What a callback throws is counted as usual, and goes to the error handler if it is a frame's and one is set. Then
 * it is rethrown, inside an {@link java.lang.reflect.UndeclaredThrowableException} if it is checked, and the next call
 * goes on with the next frame.
 *
 * <p>Any thread may submit. The thread that started or last polled the pool counts as its worker, and so is refused
 * rather than blocked by a full ring. Threads that poll at once take turns. A shutdown drains on its caller's thread,
 * and rethrows the first failure once the report is made. Nothing watches for stalls, so a shutdown from a callback, or
 * one that another thread's call outlasts, closes the pool and throws {@link IllegalStateException}.
 */
public sealed interface ThreadlessPool extends WorkerPool permits CallerPool {

    /**
     * Gives each shard one turn: a batch of frames, its agent, and any tick or timer that is due. It never waits.
     *
     * @return the number of frames and tasks handled, plus the work that the agents reported
     * @throws IllegalStateException if called from one of the pool's callbacks
     */
    int poll();

    /**
     * Polls until no frame, task or due timer is left, so a timer that always sets itself due again keeps it going.
     *
     * @return the number of frames and tasks handled
     */
    long drain();
}
