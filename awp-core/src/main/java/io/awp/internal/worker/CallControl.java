package io.awp.internal.worker;

import io.awp.Key;
import io.awp.internal.ring.Ring;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The other threads' side of a worker's {@link CallGuard}: they look at a call, flag it, interrupt it or abandon it. */
public final class CallControl {
    private final Worker worker;
    private final Seat seat;
    private final CallGuard guard;
    private final FrameView frame;
    private final Interrupter interrupter;

    /** The last call that was flagged, as the supervisor saw it. */
    private volatile @Nullable CallSnapshot stalled;

    CallControl(Worker worker, CallGuard guard, FrameView frame) {
        this.worker = worker;
        this.seat = worker.seat();
        this.guard = guard;
        this.frame = frame;
        this.interrupter = new Interrupter(seat.crew.shard());
    }

    /**
     * Makes sure that the worker never touches its seat again. The shard must be halted, so that the wait for it to
     * leave library code is short. Returns the call that it was in, or null if it had left the seat.
     */
    public @Nullable CallSnapshot freeze() {
        for (long state = guard.state(); state >= 0; state = guard.state()) {
            if (CallGuard.isCall(state)) {
                CallSnapshot call = snapshot(state);
                if (guard.revoke(state)) {
                    return call.withKey(seat.heldKey());
                }
            } else {
                LockSupport.unpark(worker.thread());
                Thread.yield();
            }
        }
        return null;
    }

    public long state() {
        return guard.state();
    }

    /** Takes the thread's stack. It belongs to the ticket's call if that is still running afterwards. */
    public CallSnapshot snapshot(long ticket) {
        return CallSnapshot.of(CallGuard.activity(ticket).toString(), worker.thread(), null);
    }

    /** Flags a call as stalled, under the shard's lock. Returns it with its key, or null if it has returned. */
    public @Nullable CallSnapshot flag(long ticket, CallSnapshot call) {
        if (!guard.flag(ticket)) {
            return null;
        }
        seat.countStall();
        stalled = call.withKey(seat.heldKey());
        return stalled;
    }

    /** Interrupts the call just flagged, under the shard's lock. */
    public void interruptCall() {
        interrupter.send(worker.thread());
    }

    void awaitInterrupt() {
        interrupter.await();
    }

    /** A fresh picture of the flagged call. */
    public CallSnapshot stalledCall(long ticket) {
        return snapshot(ticket).withKey(Objects.requireNonNull(stalled).key().orElse(null));
    }

    /**
     * Takes the seat from a flagged call, under the shard's lock. Returns false if the call has returned.
     *
     * @param fresh the ring to send producers to, if the call's frame holds up the current one
     */
    public boolean abandon(long ticket, Throwable error, @Nullable Ring fresh) {
        if (!guard.revoke(ticket)) {
            return false;
        }
        Key key = seat.heldKey();
        if (key != null) {
            frame.fixKey(key);
        }
        seat.writeOff(CallGuard.activity(ticket), error);
        if (fresh != null) {
            seat.crew.shard().switchTo(fresh);
        }
        return true;
    }

    /** The call that the worker was abandoned in, or null if it was not or no longer runs user code. */
    public @Nullable CallSnapshot abandonedCall() {
        CallSnapshot call = stalled;
        return call == null || !worker.isAbandoned() || worker.hasEnded()
                ? null
                : CallSnapshot.of(
                        "abandoned " + call.activity(),
                        worker.thread(),
                        call.key().orElse(null));
    }
}
