package io.awp;

/**
 * Receives each frame whose handler failed, on that frame's worker (or its replacement) and before the next
 * frame. Workers call it concurrently, and it may call the pool as a handler may.
 *
 * <p>If it throws, that is logged and counted in {@link PoolMetrics#callbackErrors()}.
 */
@FunctionalInterface
public interface ErrorHandler {

    /** Takes note of a failure. The frame is valid until this returns, and is not delivered again. */
    void onError(Frame frame, Throwable error);
}
