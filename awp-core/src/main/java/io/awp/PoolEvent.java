package io.awp;

import io.awp.internal.event.Event;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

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
        /**
         * A worker was restarted. After a stall it has the call. Unless that call was isolated, it has a cause: what
         * ended the worker, or an {@link OutcomeUnknownException}.
         */
        RESTART,
        /** The shard has stopped, and keeps its backlog: see {@link WorkerPool#retry}. It has a cause. */
        SHARD_FAILURE,
        /**
         * An open claim has held up the ring for over the threshold. The call is its owner's, and it has a duration.
         */
        OPEN_CLAIM,
        /**
         * A claim was aborted because its owner had died or been abandoned, and the call names the owner's thread.
         */
        CLAIM_ABORTED,
        /** A best-effort pin failed, and the worker runs unpinned. It has a cause. */
        PIN_FAILURE,
        /**
         * A worker has moved to another thread. If it was rescued, the call is the one that held its thread; a new
         * thread for that has the old one's index.
         */
        MOVE,
        /**
         * A hook, an agent or the error handler threw. It has a cause, and a call with no stack that names which. A
         * worker reports one a second at most. An agent's unexpected termination is reported so too.
         */
        CALLBACK_ERROR,
        /**
         * Automatic pinning found no free CPU, and the worker's thread shares one with another pool. The cause names
         * it.
         */
        CPU_SHARED,
        /**
         * A call has lasted over the {@link WorkerPool.Builder#handlerBudget}. It has a duration, a call with the key
         * and no stack, and a sequence unless it was a timer. A worker reports one a second at most; {@link
         * PoolMetrics#budgetViolations()} counts all.
         */
        OVER_BUDGET,
        /**
         * A file of the {@linkplain WorkerPool.Builder#recordTo recording} could not be written, as on a full disk, and
         * the whole recording ends. It has a cause, and comes once. Unless that is best effort, every shard then fails.
         */
        RECORDING_FAILURE,
        /**
         * The journal has reached its {@link WorkerPool.Builder#recordLimit}, and drops its oldest calls from now on.
         * It comes once.
         */
        RECORDING_OVERWRITE,
        /**
         * The recording's file system is nearly full. The cause says how much is left. It comes again only once there
         * has been room.
         */
        RECORDING_LOW_SPACE,
        /**
         * A {@linkplain WorkerPool.Builder#acceptFeeds native feed} was closed for a bad file or record, or its writer has
         * died. The cause names the file and says which. The shard is always 0.
         */
        FEED_FAILURE
    }

    /** Returns what happened. */
    Kind kind();

    /** Returns the shard's index. */
    int shard();

    /** Returns the index of the worker concerned, if it concerns one. */
    OptionalInt worker();

    /** Returns the index of that worker's thread; after a move, the new one. */
    OptionalInt thread();

    /** Returns the index of the thread that the worker has left, for a {@link Kind#MOVE}. */
    OptionalInt previousThread();

    /** Returns the {@link Frame#sequence()} of the frame concerned, for {@link Kind#OVER_BUDGET}. */
    OptionalLong sequence();

    /** Returns how long the call or claim had lasted, leaving out pauses of the whole JVM; otherwise zero. */
    Duration duration();

    /** Returns the thread to blame, with its key and stack. */
    Optional<RunningCall> call();

    /** Returns the failure behind the event. */
    Optional<Throwable> cause();
}
