package io.awp.journal;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.Key;
import io.awp.KeyExecutor;
import io.awp.KeyHandler;
import io.awp.WorkerPool;
import io.awp.internal.playback.JournalEntry;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/** One call of a worker into user code, as a {@link ShardJournal} has it. Its {@code toString} is fit for a log. */
public sealed interface RecordedCall permits JournalEntry {
    /** What was called. Later releases may add kinds. */
    enum Kind {
        /** The {@link HandlerFactory}, at the pool's start or for a restart. */
        FACTORY,
        /** {@link FrameHandler#onStart}. */
        START,
        /** A handler, with a frame from the ring. */
        FRAME,
        /** A handler, with a {@linkplain WorkerPool.Builder#conflatedFeeds conflated} frame. */
        CONFLATED_FRAME,
        /** A task from the ring. */
        TASK,
        /** An {@linkplain KeyExecutor#executeUrgently urgent} task. */
        URGENT_TASK,
        /** {@link FrameHandler#onBatchEnd}. */
        BATCH_END,
        /** {@link FrameHandler#onTick}. */
        TICK,
        /** {@link KeyHandler#onTimer}. */
        TIMER,
        /** {@link FrameHandler#onKeyRetired} or {@link KeyHandler#onRetired}. */
        RETIREMENT,
        /** {@link FrameHandler#onStop}. */
        STOP
    }

    /** Returns what was called. */
    Kind kind();

    /** Returns when the call began, to a millisecond. In a journal of release 0.2.0, a frame has the time of the hook before it. */
    Instant time();

    /** Returns the index of the shard whose worker made the call. */
    int shard();

    /** Returns the key of a frame, task, timer or retirement. */
    Optional<Key> key();

    /** Returns the {@link Frame#sequence()} of a frame or a task. */
    OptionalLong sequence();

    /** Returns the frame, if it had one. */
    Optional<Frame> frame();

    /** Returns whether the call threw. What it threw is not recorded. */
    boolean threw();

    /** Returns whether it was still running at the end, so that it may have done all, some or none of its work. */
    boolean wasRunning();
}
