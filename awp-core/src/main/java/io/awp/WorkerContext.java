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

    /**
     * Passes a frame on to any key of this pool. It never waits, and is never refused for room or by a drain. What does not
     * fit waits with this worker, and outside producers are held back meanwhile, so no graph of stages can deadlock. A
     * shard that has failed or is stuck thus holds back the whole pool, once emits have filled its ring.
     *
     * <p>One worker's emits to one key keep their order. If the key has been retired, the frame goes to the next key with its
     * labels. A frame that {@linkplain ErrorPolicy#FAIL_SHARD fails its shard} emits nothing. Under {@link
     * WorkerPool.Builder#resumeFrom} each emit takes effect once, wherever a crash falls. Those of an {@linkplain
     * StallPolicy#ISOLATE isolated} call may wait until it returns, and then follow what the worker's other keys have emitted.
     *
     * @throws IllegalArgumentException if the payload is too long, or the key belongs to another pool
     * @throws IllegalStateException if the caller is not in a call of this worker, or the rings have a single producer; or,
     *     failing the shard, if more than 64 MiB and twice the size of all rings would wait, as in a runaway loop.
     *     Under {@code resumeFrom} also for a conflated key, and outside a frame, a timer, a tick, a batch's end or a
     *     retirement
     */
    void emit(Key key, byte[] payload);

    /** Does {@link #emit(Key, byte[])} with a frame's payload and flags. */
    void emit(Key key, Payload frame);

    /** Does {@link #emit(Key, byte[])} with a typed message. */
    <T extends Record> void emit(Key key, MessageType<T> type, T message);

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
     * Returns whether the present call comes from a replay, or from the start of a pool that {@linkplain
     * WorkerPool.Builder#resumeFrom resumes}. Its handler should then send no order again. Ask in each call, as a resumed
     * handler goes on live.
     */
    boolean isReplay();
}
