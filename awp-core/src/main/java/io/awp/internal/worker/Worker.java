package io.awp.internal.worker;

import io.awp.FrameHandler;
import io.awp.WorkerContext;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/** One thread's time in a {@link Seat}: pin, get a handler, run the {@link WorkLoop}, stop. */
public final class Worker implements WorkerContext {
    private final Seat seat;
    private final WorkerSetup setup;
    private final Overseer overseer;
    private final CallGuard guard = new CallGuard();
    private final long startTicket = guard.state();
    private final Calls calls;
    private final FrameView frame;
    private final Thread thread;
    private final CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();

    /** The handler that has had its start hook and not yet its stop hook. */
    private @Nullable FrameHandler started;

    private volatile @Nullable Throwable death;
    private volatile long endedAtNanos;

    /** Makes the worker and its thread, which is not started. */
    public Worker(Seat seat, Overseer overseer) {
        this.seat = seat;
        this.setup = seat.crew.setup();
        this.overseer = overseer;
        this.calls = new Calls(guard, seat);
        this.frame = new FrameView(setup, seat.crew.shard().rings().current());
        this.thread = new Thread(this::run, setup.poolName() + "-worker-" + seat.index());
        thread.setDaemon(true);
    }

    private void run() {
        try {
            calls.leave(startTicket);
            serve();
            stop();
            endedAtNanos = System.nanoTime();
            guard.exit();
        } catch (Dismissed e) {
            stopDismissed();
        } finally {
            overseer.ended(this);
        }
    }

    private void serve() {
        try {
            pin();
            FrameHandler handler =
                    make("handler factory", () -> setup.handlers().create(this));
            Supplier<? extends IdleStrategy> custom = setup.waiting().custom();
            IdleStrategy idleStrategy = custom == null ? null : make("idle strategy supplier", custom);
            ready.complete(null);
            started = handler;
            calls.callback(Activity.START_HOOK, FrameHandler::onStart, handler, this);
            new WorkLoop(seat, calls, frame, handler, idleStrategy).run();
        } catch (Dismissed e) {
            throw e;
        } catch (Throwable t) {
            death = t;
            ready.completeExceptionally(t);
            seat.crew.shard().fail(t);
        }
    }

    private void pin() {
        int cpu = setup.pinning().cpuOf(seat.index());
        seat.cpu = Pinning.UNPINNED;
        if (cpu != Pinning.UNPINNED) {
            try {
                CpuAffinity.pin(cpu);
                seat.cpu = cpu;
            } catch (IllegalStateException e) {
                if (!setup.pinning().bestEffort()) {
                    throw e;
                }
                overseer.pinFailed(this, e);
            }
        }
    }

    private <T> T make(String what, Supplier<? extends T> factory) {
        long ticket = calls.enter(Activity.FACTORY);
        try {
            return Objects.requireNonNull(factory.get(), () -> "the " + what + " returned null");
        } finally {
            calls.leave(ticket);
        }
    }

    private void stop() {
        FrameHandler handler = started;
        started = null;
        if (handler != null) {
            calls.callback(Activity.STOP_HOOK, FrameHandler::onStop, handler, this);
        }
    }

    /** The seat is no longer this thread's, so the hook runs unguarded and counts for nothing. */
    private void stopDismissed() {
        ready.completeExceptionally(new IllegalStateException("the pool stopped before this worker was ready"));
        frame.end();
        Thread.interrupted();
        if (started != null) {
            calls.runLogged(Activity.STOP_HOOK, FrameHandler::onStop, started, this);
        }
    }

    /**
     * Makes sure that this worker never touches its seat again. The shard must be halted, so that the wait for it to
     * leave library code is short. Returns the call that it was in, or null if it had left the seat.
     */
    public @Nullable CallSnapshot freeze() {
        for (long state = guard.state(); state >= 0; state = guard.state()) {
            if (CallGuard.isCall(state)) {
                CallSnapshot call = CallSnapshot.of(CallGuard.activity(state).toString(), thread, null);
                if (guard.revoke(state)) {
                    return call.withKey(seat.heldKey());
                }
            } else {
                Thread.yield();
            }
        }
        return null;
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
    public String toString() {
        return "worker " + index() + " of pool " + setup.poolName();
    }
}
