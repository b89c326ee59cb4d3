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

/** A worker's round of batches, barriers, chores and waiting, until its shard is drained or halted. */
final class WorkLoop {
    final Batches batches;
    private final Seat seat;
    private final Shard shard;
    private final Gate gate;
    private final RingChain rings;
    private final RingReader reader;
    private final Calls calls;
    private final FrameHandler handler;
    private final Waiting waiting;
    private final @Nullable IdleStrategy idleStrategy;
    private final @Nullable Chores chores;

    /** The shard is closed, and its last frame has been taken. */
    private boolean drained;

    WorkLoop(
            Seat seat,
            Calls calls,
            FrameView frame,
            FrameHandler handler,
            @Nullable IdleStrategy idleStrategy,
            @Nullable Chores chores) {
        this.batches = new Batches(seat, calls, frame, handler, chores);
        this.seat = seat;
        this.shard = seat.crew.shard();
        this.gate = shard.gate();
        this.rings = shard.rings();
        this.reader = seat.reader;
        this.calls = calls;
        this.handler = handler;
        this.waiting = seat.crew.setup().waiting();
        this.idleStrategy = idleStrategy;
        this.chores = chores;
    }

    /** Returns when the worker's job is done. An {@link Error} from the handler is thrown on, once it is counted. */
    void run() {
        // Its hook was abandoned, and is not called twice.
        finishBarrier();
        long emptyPolls = 0;
        while (!isOver()) {
            boolean moved = batches.run(Batches.MAX_RECORDS) > 0 || stepAside();
            if (runChores() > 0 || moved) {
                emptyPolls = 0;
            } else {
                idle(emptyPolls++);
            }
        }
    }

    /** One round for a threadless pool. Returns the work that the agent reported. */
    int poll(int maxRecords) {
        finishBarrier();
        if (!isOver()) {
            batches.run(maxRecords);
            batches.endCutBatch();
        }
        do {
            reader.peek();
        } while (!gate.has(Gate.HALTED) && stepAside());
        return isOver() ? 0 : runChores();
    }

    /** Whether a {@link #poll} would take a record. */
    boolean hasRecord() {
        return !isOver() && Header.isReady(reader.peek());
    }

    boolean isOver() {
        return gate.has(Gate.HALTED) || (drained && !seat.crew.hasOpenBarriers());
    }

    private int runChores() {
        return chores == null || gate.has(Gate.HALTED) ? 0 : chores.run();
    }

    /** Passes a barrier or leaves a drained ring, if the reader has come to either. Returns whether it had. */
    private boolean stepAside() {
        if (gate.has(Gate.HALTED)) {
            return true;
        }
        if (seat.isBarrierDue()) {
            passBarrier();
        } else if (canAdvance()) {
            advance();
        } else {
            return false;
        }
        return true;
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

    private void idle(long emptyPolls) {
        if (emptyPolls == Pacer.GAP_POLLS) {
            batches.endRun();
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
        if (!Header.isReady(reader.peek()) && !seat.isBarrierDue() && !canAdvance() && !isOver()) {
            seat.countPark();
            if (chores == null) {
                LockSupport.park(shard);
            } else {
                LockSupport.parkNanos(shard, chores.nanosUntilDue());
            }
            Thread.interrupted();
        }
    }
}
