package io.awp.internal.worker;

import io.awp.Key;
import io.awp.WorkerContext;
import io.awp.WorkerMetrics;
import io.awp.internal.ring.Ring;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One thread's time in a {@link Seat}: pin, get a handler, run the {@link WorkLoop}, stop. */
public final class Worker implements WorkerContext {
    private final Seat seat;
    private final WorkerSetup setup;
    private final Overseer overseer;
    private final StartReason reason;
    private final CallGuard guard = new CallGuard();
    private final long startTicket = guard.state();
    private final Calls calls;
    private final FrameView frame;
    private final Shift shift;
    private final Interrupter interrupter;

    /** It changes only in a threadless pool. */
    private volatile Thread thread;

    /** Completes with whether this worker gets the seat. */
    private final CompletableFuture<Boolean> admitted = new CompletableFuture<>();

    private final CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();

    private volatile @Nullable Throwable death;
    private volatile long endedAtNanos;
    private volatile boolean ended;

    /** The last call that was flagged, as the supervisor saw it. */
    private volatile @Nullable CallSnapshot stalled;

    /** Makes the worker and its thread, which is not started. */
    public Worker(Seat seat, StartReason reason, Overseer overseer, @Nullable ThreadFactory threads) {
        this.reason = reason;
        this.seat = seat;
        this.setup = seat.crew.setup();
        this.overseer = overseer;
        this.calls = new Calls(guard, seat, this, overseer);
        this.frame = new FrameView(setup, seat.crew.shard().rings().current(), guard);
        this.interrupter = new Interrupter(seat.crew.shard());
        this.shift = new Shift(this, setup, calls, frame);
        if (threads == null) {
            this.thread = new Thread(this::run, setup.poolName() + "-worker-" + seat.index());
            thread.setDaemon(true);
        } else {
            this.thread = Objects.requireNonNull(threads.newThread(this::run), "the thread factory returned null");
        }
    }

    /** Lets the started thread into the seat, which must be vacant. */
    public void takeSeat() {
        seat.assign(this);
        admitted.complete(true);
    }

    /** Ends the started thread without its ever touching the seat. */
    public void cancel() {
        admitted.complete(false);
    }

    private void run() {
        try {
            if (!admitted.join()) {
                return;
            }
            calls.leave(startTicket);
            serve();
            shift.stop();
            exit();
        } catch (Dismissed e) {
            stopDismissed();
        } catch (Throwable t) {
            // The heap is full. The seat must be left all the same, or nobody would replace this worker.
            death = t;
            exit();
        } finally {
            ended = true;
            overseer.ended(this);
        }
    }

    private void exit() {
        endedAtNanos = System.nanoTime();
        guard.exit();
    }

    private void serve() {
        try {
            reportOwedFrame();
            if (seat.crew.shard().failure() != null) {
                return;
            }
            pin();
            shift.start(() -> ready.complete(null)).run();
        } catch (Dismissed e) {
            throw e;
        } catch (Throwable t) {
            death = t;
            seat.dropHeld();
            if (!ready.isDone()) {
                ready.completeExceptionally(t);
            }
        }
    }

    private void reportOwedFrame() {
        Seat.Owed owed = seat.owed;
        if (owed != null) {
            frame.begin(owed.frame());
            calls.reportFailure(frame, owed.error());
            seat.owed = null;
        }
    }

    private void pin() {
        seat.cpu = Pinning.UNPINNED;
        seat.cpu = setup.pinning().pin(seat.index(), cause -> overseer.pinFailed(this, cause));
    }

    private void stopDismissed() {
        ready.completeExceptionally(new IllegalStateException("the pool stopped before this worker was ready"));
        frame.end();
        Thread.interrupted();
        shift.stopDismissed();
    }

    WorkLoop startOnCaller() {
        calls.leave(startTicket);
        return shift.start(() -> {});
    }

    void moveToCaller() {
        thread = Thread.currentThread();
        seat.assign(this);
    }

    void stopOnCaller() {
        shift.stop();
        exit();
    }

    /**
     * Makes sure that this worker never touches its seat again. The shard must be halted, so that the wait for it to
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
                LockSupport.unpark(thread);
                Thread.yield();
            }
        }
        return null;
    }

    /** What the worker is doing, given whether its shard has a backlog. */
    public WorkerMetrics.State state(boolean backlog) {
        long state = guard.state();
        if (state < 0) {
            return WorkerMetrics.State.STOPPED;
        }
        if (CallGuard.isCall(state) && CallGuard.activity(state) != Activity.IDLE) {
            return state == CallGuard.flagged(state) ? WorkerMetrics.State.STALLED : WorkerMetrics.State.BUSY;
        }
        if (calls.isThreadless()) {
            return WorkerMetrics.State.IDLE;
        }
        if (LockSupport.getBlocker(thread) == seat.crew.shard()) {
            return WorkerMetrics.State.PARKED;
        }
        return backlog ? WorkerMetrics.State.BUSY : WorkerMetrics.State.IDLE;
    }

    public long callState() {
        return guard.state();
    }

    /** Takes the thread's stack. It belongs to the ticket's call if that is still running afterwards. */
    public CallSnapshot snapshot(long ticket) {
        return CallSnapshot.of(CallGuard.activity(ticket).toString(), thread, null);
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
        interrupter.send(thread);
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

    /** The call that this worker was abandoned in, or null if it was not or no longer runs user code. */
    public @Nullable CallSnapshot abandonedCall() {
        CallSnapshot call = stalled;
        return call == null || !isAbandoned() || ended
                ? null
                : CallSnapshot.of(
                        "abandoned " + call.activity(), thread, call.key().orElse(null));
    }

    /** Whether the thread will run no more user code. */
    public boolean hasEnded() {
        return ended;
    }

    /** Completes once the worker is pinned and has its handler. */
    public CompletableFuture<@Nullable Void> ready() {
        return ready;
    }

    public boolean hasExited() {
        return guard.state() == CallGuard.EXITED;
    }

    /** When the worker {@link #hasExited}. */
    public long endedAtNanos() {
        return endedAtNanos;
    }

    /** What ended the worker before its time, if anything. */
    public @Nullable Throwable death() {
        return death;
    }

    public Thread thread() {
        return thread;
    }

    public Seat seat() {
        return seat;
    }

    @Override
    public int index() {
        return seat.index();
    }

    @Override
    public int shard() {
        return seat.crew.shard().index();
    }

    @Override
    public StartReason startReason() {
        return reason;
    }

    @Override
    public boolean isAbandoned() {
        return guard.state() == CallGuard.REVOKED;
    }

    @Override
    public String toString() {
        return "worker " + index() + " of pool " + setup.poolName();
    }
}
