package io.awp;

/**
 * Handles frames on a worker's thread. One worker makes one call at a time, so state that belongs to a key or a worker
 * needs no lock. A handler shared by the pool is called by all workers at once, and gets each hook from each.
 * Workers that share {@linkplain WorkerPool.Builder#threads threads} move between calls, so keep no state in a {@link
 * ThreadLocal}.
 *
 * <p>Two settings give that up. Several {@linkplain WorkerPool.Builder#workersPerShard workers on a shard} handle one
 * key's frames at once, and a call that {@link StallPolicy#RESTART} has abandoned may still run beside its replacement.
 *
 * <p>A hook that throws is logged, counted in {@link PoolMetrics#callbackErrors()} and reported as a
 * {@link PoolEvent.Kind#CALLBACK_ERROR}. The worker goes on, except after {@link #onStart} or under
 * {@link ErrorPolicy#FAIL_SHARD_STRICT}.
 */
@FunctionalInterface
public interface FrameHandler {

    /**
     * Handles one frame, which is valid until this returns.
     *
     * @throws Exception to send the frame to the {@link ErrorHandler}. An {@link Error} goes there too. By default the
     *     handler keeps its state, and gets the next frame.
     */
    void onFrame(Frame frame) throws Exception;

    /**
     * Runs before the worker's first frame, once it is pinned. A throw fails the pool's
     * {@linkplain WorkerPool.Builder#start start}, or the shard if the start no longer waits. In a replacement it ends
     * that worker.
     */
    default void onStart(WorkerContext worker) {}

    /** Runs after a run of frames, when the ring is empty and at least every 256: the place to flush. */
    default void onBatchEnd() {}

    /**
     * Runs between frames once every {@link WorkerPool.Builder#tickInterval}, if that is set, whether the worker is
     * idle or saturated. Ticks that a slow call has delayed are not made up for.
     *
     * @param nowNanos the time on the {@link WorkerPool.Builder#clock}, by default {@link System#nanoTime()}
     */
    default void onTick(long nowNanos) {}

    /** Runs on each worker of a retired key's shard, after the key's last frame and before its id is reused. */
    default void onKeyRetired(Key key) {}

    /**
     * Runs last on the worker's thread, once for each {@link #onStart}. On an {@linkplain WorkerContext#isAbandoned()
     * abandoned} worker it runs when the stuck call returns, while a replacement may be at work.
     */
    default void onStop(WorkerContext worker) {}
}
