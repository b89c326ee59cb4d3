package io.awp.internal.worker;

import io.awp.WorkerContext;
import io.awp.WorkerMetrics;
import io.awp.WorkerPool;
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
    private final CallControl control;

    /** It changes only in a threadless pool. */
    private volatile Thread thread;

    /** Completes with whether this worker gets the seat. */
    private final CompletableFuture<Boolean> admitted = new CompletableFuture<>();

    private final CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();

    private volatile @Nullable Throwable death;
    private volatile long endedAtNanos;
    private volatile boolean ended;

    /** Makes the worker and its thread, which is not started. */
    public Worker(Seat seat, StartReason reason, Overseer overseer, @Nullable ThreadFactory threads) {
        this.reason = reason;
        this.seat = seat;
        this.setup = seat.crew.setup();
        this.overseer = overseer;
        this.calls = new Calls(guard, seat, this, overseer);
        this.frame = new FrameView(setup, seat.crew.shard().rings().current(), guard);
        this.control = new CallControl(this, guard, frame);
        this.shift = new Shift(this, setup, calls, frame);
        if (threads == null) {
            this.thread = new Thread(this::run, setup.poolName() + "-worker-" + seat.index());
            thread.setDaemon(true);
        } else {
            this.thread = Objects.requireNonNull(threads.newThread(this::run), "the thread factory returned null");
        }
    }

    /** Takes the seat, which must be vacant. The thread stays out of it until {@link #admit}. */
    public void takeSeat() {
        seat.assign(this);
    }

    public void admit() {
        admitted.complete(true);
    }

    /** Ends the started thread without its ever touching the seat, unless it has been admitted. */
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
            // A first worker goes on even so, as the start waits for it.
            if (reason != StartReason.POOL_START && seat.crew.shard().failure() != null) {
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

    public CallControl control() {
        return control;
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
    public WorkerPool pool() {
        return setup.pool().get();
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
