package io.awp;

import io.awp.internal.supervision.ShardAccount;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One shard's part of a {@link ShutdownReport}. Any thread may read it. */
public sealed interface ShardReport permits ShardAccount {

    /** Returns the shard's index. */
    int index();

    /** Returns what {@link ShutdownReport#isClean()} does, for this shard alone. */
    boolean isClean();

    /** Returns the number of frames accepted. */
    long submitted();

    /** Returns the number of frames whose handler returned normally. */
    long processed();

    /** Returns the number of frames that failed, without any that a failed shard keeps for a retry. */
    long errors();

    /**
     * Returns the number of frames and tasks never handled, kept by a failed shard, or whose call was still running.
     */
    long unprocessed();

    /**
     * Returns the unprocessed frames in order, to log or resend. Unlike a handler's, they stay valid. A frame whose
     * call was still running comes first among its key's, and may yet take effect. So does one that failed the shard.
     */
    List<Frame> unprocessedFrames();

    /** Returns the {@link KeyExecutor} tasks that never ran, in order, after any that was still running. */
    List<Runnable> unprocessedTasks();

    /** Returns the time from the first shutdown call until this shard's workers had stopped or were left running. */
    Duration duration();

    /** Returns this shard's calls into user code that were still running. */
    List<RunningCall> runningCalls();

    /** Returns why the shard failed, unless it did not or was reopened since. */
    Optional<Throwable> failure();
}
