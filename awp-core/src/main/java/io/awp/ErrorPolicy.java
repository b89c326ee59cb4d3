package io.awp;

/** What becomes of a shard once one of its frames goes to the {@link ErrorHandler}. Later releases may add policies. */
public enum ErrorPolicy {
    /** It goes on with the next frame. */
    CONTINUE,

    /** It fails, and keeps its backlog for the shutdown report: for order flow, where a gap must stop what follows. */
    FAIL_SHARD,
    /**
     * As {@link #FAIL_SHARD}, and it also fails if a hook or an agent throws, as a flush in {@code onBatchEnd} may. An agent's
     * {@link org.agrona.concurrent.AgentTerminationException} only closes the agent.
     */
    FAIL_SHARD_STRICT
}
