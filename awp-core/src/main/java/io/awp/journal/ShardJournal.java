package io.awp.journal;

import io.awp.Frame;
import io.awp.WorkerPool;
import io.awp.internal.replay.RecordedShard;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One shard's part of a {@link Journal}. Each frame that the shard accepted is among its calls or unhandled. Only a
 * frame that failed its shard can be both, or after a {@link WorkerPool#retry} be among the calls again.
 */
public sealed interface ShardJournal permits RecordedShard {
    /** Returns the shard's index. */
    int index();

    /** Returns whether its oldest calls were dropped, after snapshots or to keep to the {@link WorkerPool.Builder#recordLimit}. */
    boolean isStartGone();

    /**
     * Returns whether its last records are cut off or garbled, as by a partial copy or a loss of power. The journal
     * then ends before them, and their frames may be missing. A process's death never does that.
     */
    boolean isTorn();

    /** Returns the times of the {@linkplain WorkerPool#snapshot() snapshots} that are kept, the oldest first. */
    List<Instant> snapshots();

    /** Returns the calls that its worker began, in order. A call's frame is valid until the next call is taken. */
    Iterable<RecordedCall> calls();

    /** Returns the last call, if that was running at the end. Its frame stays valid. */
    Optional<RecordedCall> runningCall();

    /**
     * Returns the frames that were accepted and never begun, or that failed their shard and were kept: the ring's in
     * order, and then each conflated key's, in the order of those keys' first frames. They stay valid. A submit that
     * was under way at the end may be among them. Tasks and open claims are not. A conflated frame that the worker was
     * just taking may have too high a {@link Frame#sequence()}.
     *
     * @throws IllegalStateException unless the journal {@linkplain Journal#knowsUnhandled() knows them}
     */
    Iterable<Frame> unhandled();

    /**
     * Does {@link Journal#replay} for this shard alone. If the start is gone it begins with what is left, on new
     * handlers, which may then reach another state than the recorded ones did.
     */
    void replay(WorkerPool.Builder handlers);

    /**
     * Does the same, and stops after the ring's frame or task with this {@link Frame#sequence()}, or else at the end.
     */
    void replay(WorkerPool.Builder handlers, long lastSequence);
}
