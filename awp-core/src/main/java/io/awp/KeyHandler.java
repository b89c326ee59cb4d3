package io.awp;

/**
 * Handles one key's frames and timers, on that key's worker. Its calls never overlap, so its state needs no lock.
 *
 * <p>While one of its calls is {@linkplain StallPolicy#ISOLATE isolated}, the worker's other keys go on beside it, so
 * state that it shares with them must be thread-safe.
 *
 * <p>By default it outlives any throw or stall. Under {@link ErrorPolicy#RESTART} an {@link Error}, and under
 * {@link StallPolicy#RESTART} an abandoned call, costs the key this handler and its timers, even if that was one of its
 * {@linkplain KeyExecutor tasks}. Its next frame then makes a new handler.
 */
@FunctionalInterface
public interface KeyHandler {
    /**
     * Handles one frame, which is valid until this returns.
     *
     * @throws Exception to send the frame to the {@link ErrorHandler}
     */
    void onFrame(Frame frame) throws Exception;

    /**
     * Runs once for a timer that was {@linkplain KeyContext#schedule scheduled}. A throw is reported as a hook's is.
     *
     * @param deadlineNanos the deadline that it was last given
     */
    default void onTimer(int timer, long deadlineNanos) {}

    /** Runs after a {@linkplain WorkerPool#retire retired} key's last frame. Its timers have been cancelled. */
    default void onRetired() {}
}
