package io.awp.internal.playback;

import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.internal.concurrent.Text;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.emit.Outbox;
import io.awp.internal.event.Activity;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.JournalWriter;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.recording.SnapshotFile;
import io.awp.internal.recording.StateDigest;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.ShardFlags;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Brings one worker of a pool that resumes to where the last process died, before it serves. It restores the snapshot, replays
 * the calls that were finished, waits until all workers have done so, and then makes the unfinished calls again, live.
 *
 * <p>Those stay in the journal where they are, and only notes of the new attempt are appended. So a follower sees them once, and
 * a death at any point here leaves the next process the same work.
 */
final class CatchUp extends JournalSource {
    private static final int MAX_DEATHS = 3;

    private enum Step {
        RESTORE,
        REPLAY,
        WAIT,
        REDELIVER,
        DONE
    }

    /** Completes once the state has been rebuilt. */
    final CompletableFuture<@Nullable Void> replayed = new CompletableFuture<>();

    private final History history;
    private final ResumedKeys keys;
    private final JournalCursor cursor;
    private final FrameCopy copy;
    private final JournalWriter journal;
    private final BooleanSupplier released;
    private Step step = Step.RESTORE;
    private long firstRedelivered;

    /** The call that is being made. */
    private long call;

    private @Nullable Key callKey;
    private boolean callThrew;

    /** A frame that is being made again. It stays here while its shard is failed. */
    private @Nullable FrameView frame;

    /** That call's readings of the clock, which a retry gets too; and how many of them it has had. */
    private final LongArrayList readings = new LongArrayList();

    private int readingsGiven;
    private volatile long redelivered;

    static CatchUp plugInto(Worker worker, History history, long clockOffset, BooleanSupplier released) {
        ResumedKeys keys = new ResumedKeys(worker.context().keys(), worker.index(), history.retirements);
        CatchUp source = new CatchUp(
                worker,
                history,
                keys,
                new JournalCursor(history.segments, history.snapshot, keys),
                new FrameCopy(),
                released);
        worker.invoker().observeWith(source);
        worker.catchUpWith(source, clockOffset);
        return source;
    }

    private CatchUp(
            Worker worker,
            History history,
            ResumedKeys keys,
            JournalCursor cursor,
            FrameCopy copy,
            BooleanSupplier released) {
        super(worker, cursor, copy, null, false, Long.MAX_VALUE, false);
        this.history = history;
        this.keys = keys;
        this.cursor = cursor;
        this.copy = copy;
        this.journal = (JournalWriter) Objects.requireNonNull(worker.invoker().observer());
        this.released = released;
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        int steps = 0;
        for (; steps < limit && hasWork() && invoker.mayCall(); steps++) {
            if (step == Step.RESTORE || step == Step.REPLAY) {
                rebuild(invoker);
            } else {
                step = Step.REDELIVER;
                redeliver(invoker);
            }
        }
        return steps;
    }

    private void rebuild(Invoker invoker) {
        try {
            if (step == Step.RESTORE) {
                restore(invoker);
            } else {
                replay(invoker);
            }
        } catch (RuntimeException | Error e) {
            String what = step == Step.RESTORE
                    ? "the snapshot of shard " + worker().index() + " could not be restored"
                    : "shard " + worker().index() + " could not be replayed, as a call did not go as it had live";
            Throwable cause = e instanceof UndeclaredThrowableException && e.getCause() != null ? e.getCause() : e;
            replayed.completeExceptionally(new IllegalStateException(what + ": " + Text.of(cause), cause));
            throw e;
        }
    }

    private void restore(Invoker invoker) {
        firstRedelivered = history.firstRedelivered(flushes(worker().instance().handler()));
        invoker.setReplaying(true);
        ((Outbox) worker().emitter()).expectRetirements(history.retirementsSent);
        if (history.snapshot > 0) {
            var unused = cursor.peek();
            setLastReading(Duration.between(Instant.EPOCH, cursor.instant()).toNanos());
            Path file = history.segments.files().path(FileHeader.Kind.SNAPSHOT, worker().index(), history.snapshot);
            invoker.call(
                    Activity.SNAPSHOT, null, 0, 0, (path, none) -> SnapshotFile.restore(path, worker(), keys), file);
        }
        step = Step.REPLAY;
    }

    private static boolean flushes(FrameHandler handler) {
        try {
            return handler.getClass().getMethod("onBatchEnd").getDeclaringClass() != FrameHandler.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("a handler has no batch hook", e);
        }
    }

    private void replay(Invoker invoker) {
        RecordType type = nextRecord();
        if (type != null && call < firstRedelivered) {
            boolean threwLive = type.isCall() && !history.threw.isEmpty() && history.threw.containsKey(call);
            callKey = threwLive ? keyOfRecord() : null;
            callThrew = false;
            play(type, invoker);
            if (threwLive && !callThrew) {
                requireSameState(history.threw.get(call));
            }
            return;
        }
        String mismatch = ((Outbox) worker().emitter()).mismatch();
        if (mismatch != null) {
            throw new IllegalStateException(
                    mismatch
                            + ". Either its handlers have changed, or the files were left by a loss of power or a copy of a live run");
        }
        invoker.setReplaying(false);
        step = Step.WAIT;
        replayed.complete(null);
    }

    private @Nullable Key keyOfRecord() {
        return cursor.record().keyId() == Records.NO_KEY ? null : cursor.key();
    }

    private void requireSameState(long recorded) {
        if (recorded == StateDigest.UNKNOWN || recorded != StateDigest.of(worker(), callKey)) {
            throw new IllegalStateException("a call" + (callKey == null ? "" : " of " + callKey) + " at "
                    + cursor.instant()
                    + " threw when it was live, but in the replay it went on"
                    + (recorded == StateDigest.UNKNOWN ? ", and its state cannot be compared" : " to another state")
                    + "; have the handler throw there in a replay too");
        }
    }

    /** Peeks at the next record that is not left out, and notes its location. */
    private @Nullable RecordType nextRecord() {
        for (RecordType type; (type = cursor.peek()) != null; cursor.advance()) {
            call = cursor.location();
            if (!type.isFrame() || history.leftOut.isEmpty() || !history.leftOut.contains(call)) {
                return type;
            }
        }
        return null;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the worker writes it.
    private void redeliver(Invoker invoker) {
        if (frame != null) {
            deliver(frame, invoker);
            return;
        }
        RecordType type = nextRecord();
        readings.clear();
        readingsGiven = 0;
        callKey = type != null && type.isCall() ? keyOfRecord() : null;
        if (type == null) {
            invoker.observeWith(journal);
            journal.returned();
            step = Step.DONE;
        } else if (type.isFrame()) {
            FrameView again = copy.show(cursor);
            again.markRedelivered();
            cursor.advance();
            frame = again;
            redelivered++;
            if (history.deathsIn(call) >= MAX_DEATHS) {
                invoker.refuse(
                        again,
                        new IllegalStateException(again + " was running at " + history.deathsIn(call)
                                + " deaths of the process in a row; retry or skip it"));
            }
        } else {
            play(type, invoker);
        }
    }

    private void deliver(FrameView again, Invoker invoker) {
        readingsGiven = 0;
        if (invoker.deliver(again, invoker.callOf(Activity.FRAME))) {
            again.end();
            frame = null;
        }
    }

    @Override
    public boolean beforeFrame(Activity activity, FrameView view) {
        noteAttempt(Records.BEGUN);
        return true;
    }

    @Override
    public void beforeHook(Activity activity, @Nullable Key key, int detail, long value) {
        noteAttempt(Records.BEGUN);
    }

    @Override
    public void threw() {
        callThrew = true;
        if (step == Step.REDELIVER) {
            journal.redelivery(call, Records.THREW, StateDigest.of(worker(), callKey));
        }
    }

    @Override
    public void frameKept(Activity activity, FrameView view, boolean skipped) {
        if (skipped) {
            noteAttempt(Records.SKIPPED);
        }
    }

    private void noteAttempt(int detail) {
        if (step == Step.REDELIVER) {
            journal.redelivery(call, detail, StateDigest.UNKNOWN);
        }
    }

    @Override
    boolean isExpectedThrow() {
        return step == Step.REPLAY && history.threw.containsKey(call);
    }

    /** Returns the key of this shard that the replay has come to with these labels, if it will retire that key. */
    @Nullable
    InternedKey keyToBeRetired(CharSequence feed, CharSequence symbol) {
        return keys.find(KeyName.sought(0, InternedKey.Kind.ROUTED, feed, symbol));
    }

    /** The call that was cut short gets its recorded readings, and then live ones, which follow those in the journal. */
    @Override
    public long clockRead(long nanos) {
        if (step == Step.RESTORE) {
            return lastReading();
        }
        if (step != Step.REDELIVER) {
            return super.clockRead(nanos);
        }
        if (readingsGiven == readings.size()) {
            boolean live = history.isLast(call) && skipCheckpoint() != RecordType.CLOCK;
            readings.addLong(live ? journal.clockRead(nanos) : super.clockRead(nanos));
        }
        return readings.getLong(readingsGiven++);
    }

    @Override
    public boolean hasWork() {
        return step != Step.DONE
                && (step != Step.WAIT || released.getAsBoolean())
                && !worker().shard().flags().has(ShardFlags.STOPPED);
    }

    @Override
    public boolean isDrained() {
        return step == Step.DONE;
    }

    @Override
    public void callLost(Activity activity, @Nullable Key key, boolean abandoned) {
        frame = frame != null && frame.isDetached() ? null : frame;
    }

    @Override
    public void listLeftOver(List<FrameView> left) {
        if (frame != null) {
            left.add(frame.copy());
        }
    }

    @Override
    public long submitted() {
        return redelivered;
    }
}
