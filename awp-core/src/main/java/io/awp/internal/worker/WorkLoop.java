package io.awp.internal.worker;

import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingReader;
import io.awp.internal.shard.Gate;
import io.awp.internal.shard.RingChain;
import io.awp.internal.shard.Segment;
import io.awp.internal.shard.Shard;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/** Takes a shard's frames and hands them to one handler, until the shard is drained or halted. */
final class WorkLoop {
    private static final int MAX_BATCH = 256;

    private final Seat seat;
    private final Shard shard;
    private final Gate gate;
    private final RingChain rings;
    private final RingReader reader;
    private final Calls calls;
    private final CallGuard guard;
    private final FrameView frame;
    private final FrameHandler handler;
    private final Waiting waiting;
    private final @Nullable IdleStrategy idleStrategy;

    /** Where the current run of records becomes long enough for the {@link Pacer}. */
    private long runEnd;

    /** The shard is closed, and its last frame has been taken. */
    private boolean drained;

    WorkLoop(Seat seat, Calls calls, FrameView frame, FrameHandler handler, @Nullable IdleStrategy idleStrategy) {
        this.seat = seat;
        this.shard = seat.crew.shard();
        this.gate = shard.gate();
        this.rings = shard.rings();
        this.reader = seat.reader;
        this.calls = calls;
        this.guard = calls.guard();
        this.frame = frame;
        this.handler = handler;
        this.waiting = seat.crew.setup().waiting();
        this.idleStrategy = idleStrategy;
        this.runEnd = Pacer.startRun(reader);
    }

    /** Returns when the worker's job is done. An {@link Error} from the handler is thrown on, once it is counted. */
    void run() {
        // Its hook was abandoned, and is not called twice.
        finishBarrier();
        long emptyPolls = 0;
        while (!gate.has(Gate.HALTED)) {
            if (runBatch() > 0) {
                emptyPolls = 0;
            } else if (isBarrierDue()) {
                passBarrier();
            } else if (canAdvance()) {
                advance();
            } else if (isFinished()) {
                return;
            } else {
                idle(emptyPolls++);
            }
        }
    }

    /** Returns the number of records that it took. */
    private int runBatch() {
        RingReader reader = this.reader;
        int records = 0;
        boolean anyFrame = false;
        while (records < MAX_BATCH) {
            long word = reader.peek();
            // Read after the word: a barrier that was added before this frame was committed must come first.
            if (!Header.isReady(word) || isBarrierDue() || gate.has(Gate.HALTED)) {
                break;
            }
            if (reader.take(word)) {
                records++;
                if (Header.isAccepted(word)) {
                    anyFrame = true;
                    deliver(word);
                }
                if (reader.finish() || gate.has(Gate.WAITERS)) {
                    release();
                }
            }
        }
        if (records > 0) {
            release();
        }
        if (anyFrame) {
            endBatch();
        }
        return records;
    }

    private void endBatch() {
        long ticket = guard.enter(Activity.BATCH_HOOK);
        try {
            handler.onBatchEnd();
        } catch (Throwable t) {
            calls.leave(ticket, t);
            return;
        }
        calls.leave(ticket);
    }

    private void deliver(long word) {
        FrameView frame = this.frame;
        frame.begin(reader.ring(), reader.position(), word, seat.sequence());
        long ticket = guard.enter(Activity.HANDLER);
        try {
            handler.onFrame(frame);
        } catch (Throwable t) {
            calls.leave(ticket);
            reportFailure(t);
            return;
        }
        frame.end();
        calls.leave(ticket);
        seat.countProcessed();
    }

    private void reportFailure(Throwable failure) {
        try {
            calls.reportFailure(frame, failure);
        } catch (Error e) {
            // The heap is too full even to report it. The frame must not be left for the next worker to take again.
            seat.countError();
            throw die(e);
        }
        if (failure instanceof Error error) {
            throw die(error);
        }
    }

    private Error die(Error error) {
        reader.finish();
        release();
        return error;
    }

    void release() {
        reader.release();
        shard.wakeProducer();
        if (reader.position() >= runEnd) {
            runEnd = Pacer.startRun(reader);
            Pacer.keepDistance(reader);
        }
    }

    private boolean isBarrierDue() {
        return reader.position() >= seat.nextBarrier;
    }

    private void passBarrier() {
        Barrier barrier = seat.takeBarrier();
        seat.passing = barrier;
        Key retired = barrier.retired();
        if (retired != null) {
            calls.callback(Activity.RETIRE_HOOK, FrameHandler::onKeyRetired, handler, retired);
        }
        finishBarrier();
    }

    private void finishBarrier() {
        Barrier barrier = seat.passing;
        if (barrier != null) {
            seat.passing = null;
            seat.crew.passed(barrier);
        }
    }

    private boolean canAdvance() {
        return !drained && rings.canAdvance(seat.segment, reader);
    }

    private void advance() {
        Segment next = rings.advance(seat.segment, reader);
        if (next == null) {
            drained = true;
            // Other workers may have drained later rings, and this one must still pass the barriers there.
            next = rings.first();
        }
        if (next != seat.segment) {
            seat.segment = next;
            reader.moveTo(next.ring());
        }
        shard.wakeWorkers();
    }

    private boolean isFinished() {
        return drained && !seat.crew.hasOpenBarriers();
    }

    private void idle(long emptyPolls) {
        if (emptyPolls == Pacer.GAP_POLLS) {
            runEnd = Pacer.startRun(reader);
        }
        if (idleStrategy != null) {
            calls.callback(Activity.IDLE, emptyPolls == 0 ? WorkLoop::idleAfresh : IdleStrategy::idle, idleStrategy);
        } else if (emptyPolls < waiting.spins()) {
            Thread.onSpinWait();
        } else if (emptyPolls < waiting.spins() + waiting.yields()) {
            Thread.yield();
        } else {
            park();
        }
    }

    private static void idleAfresh(IdleStrategy strategy) {
        strategy.reset();
        strategy.idle();
    }

    /** The worker's half of the handshake in {@link Shard}. */
    void park() {
        gate.set(Gate.SLEEPERS);
        if (!Header.isReady(reader.peek())
                && !isBarrierDue()
                && !canAdvance()
                && !isFinished()
                && !gate.has(Gate.HALTED)) {
            LockSupport.park(shard);
            Thread.interrupted();
        }
    }
}
