package io.awp;

/**
 * Receives each frame whose handler failed, on that frame's worker (or its replacement) and before the next
 * frame. Workers call it concurrently, and it may call the pool as a handler may.
 *
 * <p>If it throws, that is treated as a throw from a {@linkplain FrameHandler hook} is.
 */
@FunctionalInterface
public interface ErrorHandler {

    /**
     * Takes note of a failure. The frame is valid until this returns, and only {@link WorkerPool#retry} delivers it
     * again.
     */
    void onError(Frame frame, Throwable error);
}
