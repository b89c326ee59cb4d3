package io.awp;

import io.awp.internal.supervision.Event;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * An immutable account of something that happened to a shard. Its {@code toString} is fit for a log. Any thread may
 * read it.
 */
public sealed interface PoolEvent permits Event {

    /** What happened. Later releases may add kinds. */
    enum Kind {
        /** A call has lasted over the threshold. It has a call, taken before any interrupt, and a duration. */
        STALL,
        /** The shard refuses submits until its stalled call returns. */
        QUARANTINE,
        /** A stalled call has returned, and was not abandoned. It has the call's duration. */
        RECOVERY,
        /** A worker was replaced. The cause is what ended it, or an {@link OutcomeUnknownException}. */
        RESTART,
        /** The shard has stopped for good. It has a cause. */
        SHARD_FAILURE,
        /** An open claim has held up the ring for over the threshold. The call is its owner's, and it has a duration. */
        OPEN_CLAIM,
        /** A claim was aborted because its thread had died. The call names that thread. */
        CLAIM_ABORTED,
        /** A best-effort pin failed, and the worker runs unpinned. It has a cause. */
        PIN_FAILURE
    }

    /** Returns what happened. */
    Kind kind();

    /** Returns the shard's index. */
    int shard();

    /** Returns the index of the worker concerned, if it concerns one. */
    OptionalInt worker();

    /** Returns how long the call or claim had lasted, leaving out pauses of the whole JVM; otherwise zero. */
    Duration duration();

    /** Returns the thread to blame, with its key and stack. */
    Optional<RunningCall> call();

    /** Returns the failure behind the event. */
    Optional<Throwable> cause();
}
