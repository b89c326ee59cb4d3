package io.awp;

/**
 * What becomes of a shard and its handler once one of its frames goes to the {@link ErrorHandler}. Later releases may
 * add policies.
 */
public enum ErrorPolicy {
    /** The default. It goes on with the next frame, and the handler keeps its state, after an {@link Error} too. */
    CONTINUE,
    /**
     * It fails, with that frame at the head of its backlog, until {@link WorkerPool#retry} or {@link WorkerPool#skip}.
     * This is for order flow in which a gap must stop what follows.
     */
    FAIL_SHARD,
    /**
     * As {@link #FAIL_SHARD}, and it also fails if a hook or an agent throws, as a flush in {@code onBatchEnd} may. An
     * agent's {@link org.agrona.concurrent.AgentTerminationException} only closes the agent.
     */
    FAIL_SHARD_STRICT,
    /**
     * As {@link #CONTINUE}, except that an {@link Error} ends the worker, and its replacement gets a fresh handler.
     * With {@link WorkerPool.Builder#handlerPerKey}, only the frame's key loses its handler and timers.
     */
    RESTART
}
