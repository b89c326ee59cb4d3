package io.awp;

/** Makes a handler for each worker. Workers call it concurrently, each on its own thread, once pinned. */
@FunctionalInterface
public interface HandlerFactory {

    /**
     * Returns the handler for a worker, or for its replacement. A throw fails the pool's start; in a replacement it
     * counts as another death.
     */
    FrameHandler create(WorkerContext worker);
}
