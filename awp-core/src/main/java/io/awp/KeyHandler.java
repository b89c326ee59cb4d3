package io.awp;

/**
 * Handles one key's frames and timers, on that key's worker. Its calls never overlap, so its state needs no lock.
 *
 * <p>An {@link Error}, or a call that {@link StallPolicy#RESTART} abandons, costs the key this handler and its timers, and
 * no other key its own. That goes for the key's {@linkplain KeyExecutor tasks} too. Its next frame makes a new handler.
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
