package io.awp;

import java.util.concurrent.RejectedExecutionException;

/** Thrown when a pool does not accept a frame. Nothing of it will be delivered. */
public final class RejectedException extends RejectedExecutionException {
    private static final long serialVersionUID = 1L;

    /** Why a frame was refused. Later releases may add reasons. */
    public enum Reason {
        /** Shutdown has begun, and takes no more frames from this caller. Do not retry. */
        CLOSED,
        /**
         * The shard has failed, and refuses frames until {@link WorkerPool#retry}; the cause says why. Other shards
         * still work.
         */
        SHARD_FAILED,
        /** The shard's worker is stalled under {@link StallPolicy#QUARANTINE}. Retry once it has recovered. */
        QUARANTINED,
        /** The thread was interrupted when it had to wait for room. Its flag is still set. */
        INTERRUPTED,
        /**
         * The ring is full, and room may depend on the caller: it is the shard's worker, or shares a thread with that
         * worker in a pool with no supervisor to part them; it has a claim open there; the shard's worker waits in turn
         * for room that depends on it; or it is a factory that the pool's start is waiting for.
         */
        SELF_WAIT
    }

    /** Why the frame was refused. */
    private final Reason reason;

    /** Makes a refusal, as a pool does; useful in tests of code that submits. */
    public RejectedException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    /** Returns why the frame was refused. */
    public Reason reason() {
        return reason;
    }
}
