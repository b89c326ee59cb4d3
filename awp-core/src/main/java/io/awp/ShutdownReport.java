package io.awp;

import io.awp.internal.supervision.FinalReport;
import java.time.Duration;
import java.util.List;

/**
 * The final account of a pool: {@code submitted = processed + errors + unprocessed}. Calls that return later change
 * nothing. Any thread may read it. A report with unprocessed frames keeps their rings in memory, and counts them
 * only when it is first asked to, which takes time in proportion to their number.
 */
public sealed interface ShutdownReport permits FinalReport {

    /**
     * Returns whether no shard is failed, nothing is unprocessed and no user code still ran. Frames that count in
     * {@link #errors()} do not matter, unless a worker's thread lost them to a {@link RejectedException} with the reason
     * {@code CLOSED} or {@code SELF_WAIT}, as when they could not be passed on.
     */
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

    /** Returns the time from the first shutdown call to this report. */
    Duration duration();

    /** Returns the calls into user code that were still running. */
    List<RunningCall> runningCalls();

    /** Returns each shard's account, by index. */
    List<ShardReport> shards();
}
