package io.awp;

/**
 * What the supervisor does, after reporting it, about a call into user code that lasts over the stall threshold. Later
 * releases may add policies.
 */
public enum StallPolicy {
    /**
     * Interrupts the call. If it has not returned after the grace, abandons it: its frame goes to the error handler with
     * an {@link OutcomeUnknownException}, and a new worker goes on with the next frame. The abandoned call may still run
     * beside the new worker, so this suits market data and <b>not order flow</b>.
     *
     * <p>A call that waits for room in any pool's ring is reported and left to wait, unless the wait leads back to itself.
     */
    RESTART,

    /** Refuses the shard's submits and frees its blocked producers until the call returns. Calls never overlap. */
    QUARANTINE,

    /** Does nothing more. Calls never overlap, and producers block once the ring is full. */
    REPORT
}
