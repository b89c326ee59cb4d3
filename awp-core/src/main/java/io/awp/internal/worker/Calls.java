package io.awp.internal.worker;

import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Makes one worker's calls into user code, under its {@link CallGuard}. Only that worker's thread may use it. */
final class Calls {
    private final CallGuard guard;
    private final Seat seat;

    Calls(CallGuard guard, Seat seat) {
        this.guard = guard;
        this.seat = seat;
    }

    long enter(Activity activity) {
        return guard.enter(activity);
    }

    /** Wins the seat back after a call, or throws {@link Dismissed}. */
    void leave(long ticket) {
        if (!guard.tryLeave(ticket)) {
            throw new Dismissed();
        }
        // An interrupt that the call left behind must not reach the next call, nor keep the worker from parking.
        Thread.interrupted();
    }

    /** Runs a callback whose throws are logged and counted. It takes its arguments so that it need capture none. */
    <A, B> void callback(Activity activity, BiConsumer<A, B> callback, A first, B second) {
        long ticket = enter(activity);
        boolean returned = runLogged(activity, callback, first, second);
        leave(ticket);
        if (!returned) {
            seat.callbackErrors.incrementAndGet();
        }
    }

    <A> void callback(Activity activity, Consumer<A> callback, A argument) {
        callback(activity, Consumer<A>::accept, callback, argument);
    }

    <A, B> boolean runLogged(Activity activity, BiConsumer<A, B> callback, A first, B second) {
        try {
            callback.accept(first, second);
            return true;
        } catch (Throwable t) {
            seat.crew.setup().log().warn(() -> activity + " of worker " + seat.index() + " threw", t);
            return false;
        }
    }
}
