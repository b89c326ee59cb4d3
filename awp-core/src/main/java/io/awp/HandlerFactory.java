package io.awp;

/** Makes a handler for each worker. Workers call it concurrently, each on its own thread, once pinned. */
@FunctionalInterface
public interface HandlerFactory {

    /** Returns the handler for a worker. If this throws, the pool's start fails. */
    FrameHandler create(WorkerContext worker);
}
