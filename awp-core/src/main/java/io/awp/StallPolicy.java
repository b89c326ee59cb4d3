package io.awp;

/**
 * What the supervisor does, after reporting it, about a call into user code that lasts over the stall threshold. Under
 * every policy, the other workers of that call's thread go on elsewhere. Later releases may add policies.
 */
public enum StallPolicy {
    /**
     * Interrupts the call. If it has not returned after the grace, abandons it: its frame goes to the error handler
     * with an {@link OutcomeUnknownException}, and a new worker goes on with the next frame. The abandoned call may
     * still run beside the new worker, so ask for this only where fresh frames matter more than state.
     *
     * <p>A call that waits for room in any pool's ring is reported and left to wait, unless the wait leads back to
     * itself.
     */
    RESTART,
    /** Refuses the shard's submits and frees its blocked producers until the call returns. Calls never overlap. */
    QUARANTINE,
    /** Does nothing more. Calls never overlap, and producers block once the ring is full. */
    REPORT,
    /**
     * The default. It never interrupts a call, never lets two calls of one key overlap, and never drops state.
     *
     * <p>With {@link WorkerPool.Builder#handlerPerKey} and no recording, a stuck frame, task or timer costs only its
     * key. The worker restarts on a new thread, with its agent and every other key's handler and timers, which then run
     * beside the stuck call. The stuck key's frames, tasks and timers are held in order, and go on with the same
     * handler once its call returns. The shard waits when a ring's worth is held, at the stuck key's retirement, and at
     * a frame whose key is not {@linkplain Key#isRouted() routed}, such as one from {@link WorkerPool#submitToAll}.
     *
     * <p>Keys that were put on one worker on purpose are held together: a symbol's under {@link Router#bySymbol()}, and
     * a broadcast feed's.
     *
     * <p>In any other case the shard waits for the call, as under {@link #REPORT}. So it does if the worker is the one
     * producer of a ring, while the call waits for room, and while {@link WorkerPool.Builder#restartBudget} or
     * {@link WorkerPool.Builder#maxAbandonedThreads} is used up. A wait for room that leads back to the waiting call is
     * refused with {@link RejectedException.Reason#SELF_WAIT}.
     */
    ISOLATE
}
