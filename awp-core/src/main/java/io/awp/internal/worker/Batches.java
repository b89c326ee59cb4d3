package io.awp.internal.worker;

import io.awp.FrameHandler;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingNotes;
import io.awp.internal.ring.RingReader;
import io.awp.internal.shard.Gate;
import io.awp.internal.shard.Shard;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes runs of a shard's records, and hands each to the handler or runs its task. */
final class Batches {
    static final int MAX_RECORDS = 256;

    private final Seat seat;
    private final Shard shard;
    private final Gate gate;
    private final RingReader reader;
    private final Calls calls;
    private final CallGuard guard;
    private final FrameView frame;
    private final FrameHandler handler;
    private final @Nullable Chores chores;
    private final long budgetNanos;

    /** The {@link Header#kind} that takes the short way: none, if every call is timed against a budget. */
    private final int plainKind;

    /** Where the current run of records becomes long enough for the {@link Pacer}. */
    private long runEnd;

    /** A throw has left {@link #run} before the batch hook. */
    private boolean cutShort;

    Batches(Seat seat, Calls calls, FrameView frame, FrameHandler handler, @Nullable Chores chores) {
        this.chores = chores;
        this.seat = seat;
        this.shard = seat.crew.shard();
        this.gate = shard.gate();
        this.reader = seat.reader;
        this.calls = calls;
        this.guard = calls.guard();
        this.frame = frame;
        this.handler = handler;
        this.budgetNanos = seat.crew.setup().extras().budgetNanos();
        this.plainKind = budgetNanos == Extras.NEVER ? Header.FRAME : -1;
        endRun();
    }

    /** Returns the number of records that it took. An {@link Error} from a call is thrown on, once it is counted. */
    int run(int most) {
        int limit = chores == null ? most : Math.min(most, chores.beginBatch());
        RingReader reader = this.reader;
        int records = 0;
        int aborted = 0;
        boolean depthSeen = false;
        while (records < limit) {
            long word = reader.peek();
            // Read after the word: a barrier that was added before this frame was committed must come first.
            if (!Header.isReady(word) || seat.isBarrierDue() || gate.has(Gate.HALTED)) {
                break;
            }
            if (reader.take(word)) {
                records++;
                if (Header.kind(word) == plainKind) {
                    deliver(word);
                } else if (Header.isAccepted(word)) {
                    deliverOther(word);
                } else {
                    aborted++;
                }
                if (reader.finish() || gate.has(Gate.WAITERS | Gate.WATCHED)) {
                    if (!depthSeen) {
                        // Only once, and not for a short batch: reading the tail takes its cache line from the
                        // producers.
                        depthSeen = true;
                        shard.counters().sawDepth(reader.ring().depthBytes());
                    }
                    release();
                }
            }
        }
        if (records > 0) {
            shard.counters().sawDepth(reader.position() - reader.ring().head());
            release();
            if (chores != null) {
                chores.endBatch(records);
            }
        }
        if (records > aborted) {
            endBatch();
        }
        return records;
    }

    private void deliver(long word) {
        FrameView frame = this.frame;
        frame.begin(reader.ring(), reader.position(), word, seat.sequence());
        long ticket = guard.enter(Activity.HANDLER);
        try {
            handler.onFrame(frame);
        } catch (Throwable t) {
            calls.leave(ticket);
            fail(t);
            return;
        }
        frame.end();
        calls.leave(ticket);
        seat.countProcessed();
    }

    /** The long way, for a task or a call that is timed. */
    private void deliverOther(long word) {
        RingNotes notes = reader.ring().notes();
        boolean isTask = Header.state(word) == Header.TASK;
        boolean timed = Header.isTimed(word) || budgetNanos != Extras.NEVER;
        Throwable failure = null;
        long position = reader.position();
        frame.begin(reader.ring(), position, word, seat.sequence());
        long began = timed ? System.nanoTime() : 0;
        long ticket = guard.enter(isTask ? Activity.TASK : Activity.HANDLER);
        try {
            if (isTask) {
                notes.task(position).run();
            } else {
                handler.onFrame(frame);
            }
        } catch (Throwable t) {
            failure = t;
        }
        long lasted = timed ? System.nanoTime() - began : 0;
        calls.leave(ticket);
        if (Header.isTimed(word) && !(failure instanceof Error)) {
            Objects.requireNonNull(seat.samples()).record(frame.key(), began - notes.time(position), lasted);
        }
        if (lasted > budgetNanos) {
            seat.countBudgetViolation();
        }
        if (failure == null) {
            endCall();
            seat.countProcessed();
        } else {
            fail(failure);
        }
    }

    private void fail(Throwable failure) {
        Throwable fatal = failure instanceof Error || calls.isThreadless() ? failure : null;
        try {
            calls.reportFailure(frame, failure);
        } catch (Dismissed e) {
            throw e;
        } catch (RuntimeException | Error e) {
            // The heap is full, or a threadless pool's error handler threw. The frame must not be taken again.
            seat.countError();
            fatal = e;
        }
        endCall();
        if (fatal != null) {
            cutShort = true;
            reader.finish();
            release();
            throw Calls.rethrow(fatal);
        }
    }

    private void endCall() {
        frame.end();
        if (Header.state(reader.held()) == Header.TASK) {
            reader.ring().notes().setTask(reader.position(), null);
        }
    }

    /** Calls the batch hook for a batch that a throw cut short, unless a later batch has. */
    void endCutBatch() {
        if (cutShort) {
            endBatch();
        }
    }

    private void endBatch() {
        if (cutShort) {
            // Not a plain store: this object has no padding.
            cutShort = false;
        }
        long ticket = guard.enter(Activity.BATCH_HOOK);
        try {
            handler.onBatchEnd();
        } catch (Throwable t) {
            calls.leave(ticket, t);
            return;
        }
        calls.leave(ticket);
    }

    void release() {
        reader.release();
        shard.wakeProducer();
        if (reader.position() >= runEnd && !calls.isThreadless()) {
            endRun();
            Pacer.keepDistance(reader);
        }
    }

    /** Tells the {@link Pacer} of a gap in the traffic. */
    void endRun() {
        runEnd = Pacer.startRun(reader);
    }
}
