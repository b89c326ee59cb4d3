package io.awp.journal;

import io.awp.Frame;
import io.awp.KeyContext;
import io.awp.PoolEvent;
import io.awp.ShutdownReport;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.internal.playback.Follower;
import io.awp.internal.replay.RecordedRun;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * The recording of one run of a pool that has ended or died: what each worker was handed, and what was still queued.
 *
 * <pre>{@code
 * try (Journal journal = Journal.open(directory)) {
 *     journal.replay(WorkerPool.builder().handlerPerKey(Book::new));
 *     for (Frame frame : journal.unhandled()) {
 *         next.submit(next.key(frame.key()), frame);
 *     }
 * }
 * }</pre>
 *
 * <p>It changes no file, and reads as it goes, so any method may throw a {@link JournalException} when it comes to
 * damage. It is for one thread at a time. Its keys have the recorded labels, ids and shards, and belong to no running
 * pool.
 */
public sealed interface Journal extends AutoCloseable permits RecordedRun {
    /** How a run ended. */
    enum Ending {
        /** By a shutdown that was {@linkplain ShutdownReport#isClean() clean}, so nothing is unhandled. */
        CLEAN,
        /** By a shutdown that left frames, tasks, running calls or a failed shard. */
        UNCLEAN,
        /** The process ended before any shutdown did. */
        DIED
    }

    /**
     * Opens the directory that a pool {@linkplain WorkerPool.Builder#recordTo recorded to}.
     *
     * @throws JournalException if it holds no recording, a pool still records there, or a file is missing, foreign or
     *     of a newer version
     */
    static Journal open(Path directory) {
        return new RecordedRun(directory);
    }

    /**
     * Begins to follow the journal in a directory, whose pool may be running, or may resume later.
     *
     * @throws JournalException if it holds no recording, or one of a newer version
     */
    static JournalFollower follow(Path directory) {
        return new Follower(directory);
    }

    /** Returns the name of the recorded pool. */
    String poolName();

    /** Returns when the pool started. */
    Instant startedAt();

    /** Returns how the run ended. */
    Ending ending();

    /**
     * Returns whether the recording {@linkplain PoolEvent.Kind#RECORDING_FAILURE failed}, and so ends before the run
     * did.
     */
    boolean isCutShort();

    /**
     * Returns whether {@link #unhandled()} can tell. It cannot if the pool went on unrecorded, and did not end cleanly.
     */
    boolean knowsUnhandled();

    /** Returns each shard's part, by index. */
    List<ShardJournal> shards();

    /** Returns {@link ShardJournal#unhandled()} of each shard in turn, and throws as that does. */
    Iterable<Frame> unhandled();

    /**
     * Makes the recorded calls again, on this thread: those of the handler factory, and each frame, hook and timer.
     * Each worker's come in their order, with their keys, sequences, submit times and {@link KeyContext#nanoTime()}
     * readings. Restarts make new handlers as they did. The last is the call that was running at the end, if one was.
     * Shards take turns in the order in which their batches ended.
     *
     * <p>Only the builder's handler setting and its error handler are used. Timers fire where they did, whatever the
     * handlers schedule now. Tasks and agents are not run, and nothing that a handler reads from elsewhere was
     * recorded. An abandoned call runs to its end, and neither the error handler's call about it nor its worker's late
     * stop hook is made.
     *
     * <p>{@link WorkerContext#pool()} drops all frames and tasks, as their effects are in the journal already. It finds
     * and lists the keys that have come so far. A key that a handler makes gets its recorded id and shard, unless
     * another shard retired it before that handler's batch ended, or 65,536 new keys come before its first frame and
     * its id was later reused.
     *
     * <p>A frame's failure goes to the error handler, if there is one. The replay goes on if the recorded call threw
     * too, or if the error handler has had an {@link Exception}. Any other throw ends the replay, and is thrown on,
     * wrapped if it is checked.
     *
     * @throws IllegalArgumentException if the builder has no handler
     * @throws IllegalStateException if a shard's {@linkplain ShardJournal#isStartGone() start is gone}, or a handler
     *     asks for its pool and there is no memory for the recorded rings
     */
    void replay(WorkerPool.Builder handlers);

    /** Ends its use. Frames that it has returned as unhandled stay valid. */
    @Override
    void close();
}
