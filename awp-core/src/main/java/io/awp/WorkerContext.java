package io.awp;

import io.awp.internal.dispatch.WorkerInstance;

/** Tells a handler which worker it runs on. It may be kept, and read from any thread. */
public sealed interface WorkerContext permits WorkerInstance {

    /** Why a worker was started. Later releases may add reasons. */
    enum StartReason {
        /** It is the first with its index. */
        POOL_START,
        /** The one before it died, and runs no more user code. */
        AFTER_ERROR,
        /** The one before it was isolated or abandoned in a call, which may still be running. */
        AFTER_STALL
    }

    /**
     * Returns the worker's pool, for a handler or an agent that makes keys, submits or {@linkplain
     * WorkerPool#requestShutdown asks for a shutdown}. On a single-producer shard, a submit or a retirement makes the
     * worker that shard's producer.
     *
     * <p>A factory may use it while the pool starts, but cannot wait: a full ring rejects it, and a {@code shutdown} or
     * {@code halt} fails the start.
     */
    WorkerPool pool();

    /** Returns the worker's index in the pool, from 0. */
    int index();

    /** Returns the index of the shard that the worker drains. */
    int shard();

    /** Returns why this worker was started. A replacement has the index of the worker that it replaces. */
    StartReason startReason();

    /**
     * Returns whether the pool has stopped waiting for this worker, under {@link StallPolicy#RESTART} or at a
     * shutdown's deadline.
     */
    boolean isAbandoned();

    /**
     * Returns whether the worker belongs to the scratch pool of a {@linkplain WorkerPool.Builder#warmUp warm-up}. Its
     * handler should then run the real code, but on state of its own and with no effect outside.
     */
    boolean isWarmUp();

    /**
     * Returns whether its calls come from the replay of a {@linkplain WorkerPool.Builder#recordTo recording}. Its
     * handler should then send no order again.
     */
    boolean isReplay();
}
