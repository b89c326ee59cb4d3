package io.awp.internal.worker;

import io.awp.ErrorPolicy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes one worker's calls into user code, under its {@link CallGuard}. Only that worker's thread may use it. */
final class Calls {
    private final CallGuard guard;
    private final Seat seat;
    private final Worker worker;
    private final Overseer overseer;
    private final boolean threadless;

    Calls(CallGuard guard, Seat seat, Worker worker, Overseer overseer) {
        this.worker = worker;
        this.overseer = overseer;
        this.guard = guard;
        this.seat = seat;
        this.threadless = seat.crew.setup().extras().threadless();
    }

    CallGuard guard() {
        return guard;
    }

    boolean isThreadless() {
        return threadless;
    }

    /** Throws what user code threw, wrapped if it is checked. */
    static RuntimeException rethrow(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        throw thrown instanceof RuntimeException unchecked
                ? unchecked
                : new UndeclaredThrowableException(thrown, thrown.toString());
    }

    long enter(Activity activity) {
        return guard.enter(activity);
    }

    /** Wins the seat back after a call, or throws {@link Dismissed}. */
    void leave(long ticket) {
        if (!guard.tryLeave(ticket)) {
            leaveStalled(ticket);
        }
        // An interrupt that the call left behind must not reach the next call, nor keep the worker from parking.
        if (Thread.interrupted() && threadless) {
            Thread.currentThread().interrupt();
        }
    }

    /** The lock waits out a supervisor that is still acting on this call. */
    private void leaveStalled(long ticket) {
        worker.control().awaitInterrupt();
        synchronized (seat.crew.shard().lock()) {
            if (!guard.tryLeave(CallGuard.flagged(ticket))) {
                throw Dismissed.INSTANCE;
            }
            try {
                overseer.recovered(worker);
            } catch (OutOfMemoryError e) {
                // Only the event is lost. The call's frame must still be counted.
            }
        }
    }

    /** Applies the error policy to a failed frame, passes it to the error handler, and then ends and counts it. */
    void reportFailure(FrameView frame, Throwable failure) {
        WorkerSetup setup = seat.crew.setup();
        if (setup.errorPolicy() == ErrorPolicy.FAIL_SHARD) {
            overseer.fail(failure);
        }
        long ticket = enter(Activity.ERROR_HANDLER);
        Throwable thrown = null;
        try {
            setup.errorHandler().onError(frame, failure);
        } catch (Throwable t) {
            thrown = t;
        }
        leave(ticket, thrown);
        frame.end();
        seat.countError();
    }

    /** Runs a callback whose throws are logged and counted. It takes its arguments so that it need capture none. */
    <A, B> void callback(Activity activity, BiConsumer<A, B> callback, A first, B second) {
        long ticket = enter(activity);
        Throwable thrown = null;
        try {
            callback.accept(first, second);
        } catch (Throwable t) {
            thrown = t;
        }
        leave(ticket, thrown);
    }

    /** Ends a callback, and logs and counts what it threw. Logging is user code too, so it is part of the call. */
    void leave(long ticket, @Nullable Throwable thrown) {
        if (thrown == null) {
            leave(ticket);
        } else if (threadless) {
            leave(ticket);
            seat.callbackErrors.incrementAndGet();
            throw rethrow(thrown);
        } else {
            log(CallGuard.activity(ticket), thrown);
            leave(ticket);
            seat.callbackErrors.incrementAndGet();
        }
    }

    <A> void callback(Activity activity, Consumer<A> callback, A argument) {
        callback(activity, Consumer<A>::accept, callback, argument);
    }

    void log(Activity activity, Throwable failure) {
        try {
            seat.crew.setup().log().warn(() -> activity + " of worker " + seat.index() + " threw", failure);
        } catch (RuntimeException | Error e) {
            // The heap is full. No throw may leave a call open.
        }
    }
}
