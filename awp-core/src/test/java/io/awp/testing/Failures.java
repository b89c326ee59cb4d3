package io.awp.testing;

import io.awp.ErrorHandler;
import io.awp.Frame;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** An error handler that remembers each failure. It also brings a handler's failed assertions back to the test. */
public final class Failures implements ErrorHandler {
    /** One error handler call, with the {@link Payloads} id of its frame. */
    public record Failure(long id, Throwable error) {}

    private final Queue<Failure> failures = new ConcurrentLinkedQueue<>();

    @Override
    public void onError(Frame frame, Throwable error) {
        failures.add(new Failure(Payloads.idOf(frame), error));
    }

    /** Returns the failures so far, in order. */
    public List<Failure> all() {
        return List.copyOf(failures);
    }

    /** Fails with the first failure, if there was one. */
    public void assertNone() {
        Failure first = failures.peek();
        if (first != null) {
            throw new AssertionError("the handler failed: " + first.error(), first.error());
        }
    }
}
