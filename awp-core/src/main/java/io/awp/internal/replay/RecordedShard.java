package io.awp.internal.replay;

import io.awp.Frame;
import io.awp.WorkerPool;
import io.awp.internal.playback.ConflationRecovery;
import io.awp.internal.playback.JournalCursor;
import io.awp.internal.playback.JournalEntry;
import io.awp.internal.playback.RecordedKeys;
import io.awp.internal.playback.RingRecovery;
import io.awp.internal.playback.Segments;
import io.awp.internal.pool.PoolBuilder;
import io.awp.journal.Journal;
import io.awp.journal.RecordedCall;
import io.awp.journal.ShardJournal;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link ShardJournal}. */
public final class RecordedShard implements ShardJournal {
    final Segments segments;
    private final RecordedRun run;
    private JournalCursor.@Nullable Tail tail;

    RecordedShard(RecordedRun run, Segments segments) {
        this.run = run;
        this.segments = segments;
    }

    @Override
    public int index() {
        return segments.shard();
    }

    @Override
    public boolean isStartGone() {
        return segments.first() > 0;
    }

    @Override
    public List<Instant> snapshots() {
        run.requireOpen();
        return run.files.snapshotTimes(index());
    }

    @Override
    public boolean isTorn() {
        return tail().torn();
    }

    /** The last segment's checkpoint stands for all before it, unless the tear is in that checkpoint. */
    private JournalCursor.Tail tail() {
        if (tail == null) {
            tail = cursorAt(segments.last()).skipToEnd();
            if (tail.torn()) {
                tail = cursorAt(segments.last() - 1).skipToEnd();
            }
        }
        return tail;
    }

    private JournalCursor cursorAt(long segment) {
        run.requireOpen();
        return new JournalCursor(segments, Math.max(segment, segments.first()), new RecordedKeys(run.files));
    }

    @Override
    public Iterable<RecordedCall> calls() {
        return () -> new JournalEntry.Reader(cursorAt(segments.first()));
    }

    @Override
    public Optional<RecordedCall> runningCall() {
        RecordedCall last = null;
        // A call's readings of the clock may have filled the segments after its own.
        for (long from = segments.last(); tail().inCall() && last == null && from >= segments.first(); from--) {
            for (Iterator<RecordedCall> calls = new JournalEntry.Reader(cursorAt(from)); calls.hasNext(); ) {
                last = calls.next();
            }
        }
        return Optional.ofNullable(last);
    }

    @Override
    public Iterable<Frame> unhandled() {
        run.requireOpen();
        if (run.ending() == Journal.Ending.CLEAN) {
            return List.of();
        }
        if (!run.knowsUnhandled()) {
            throw new IllegalStateException(
                    "the pool went on after its recording had failed, so " + run + " cannot tell what was unhandled");
        }
        return new Concatenation<>(List.of(
                () -> new RingRecovery(run.files, index(), tail(), run.unhandledKeys),
                () -> List.<Frame>copyOf(
                                new ConflationRecovery(run.files, index(), tail(), run.unhandledKeys).unhandled())
                        .iterator()));
    }

    @Override
    public void replay(WorkerPool.Builder handlers) {
        replay(handlers, Long.MAX_VALUE);
    }

    @Override
    public void replay(WorkerPool.Builder handlers, long lastSequence) {
        run.requireOpen();
        if (lastSequence < 0) {
            throw new IllegalArgumentException("lastSequence is " + lastSequence + ", but must be at least 0");
        }
        new Replay(run, (PoolBuilder) handlers).run(List.of(segments), lastSequence);
    }

    @Override
    public String toString() {
        return "shard " + index() + " of " + run;
    }
}
