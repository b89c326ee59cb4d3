package io.awp.stress;

import io.awp.WorkerContext;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Checks that a worker is in one call at a time, abandoned calls apart, and that each start hook has its stop hook. */
final class CallBook {
    private final Violations violations;
    private final AtomicReferenceArray<@Nullable WorkerContext> inCall;
    private final AtomicInteger unstopped = new AtomicInteger();

    CallBook(int workers, Violations violations) {
        this.violations = violations;
        this.inCall = new AtomicReferenceArray<>(workers);
    }

    void enter(WorkerContext worker) {
        if (worker.isAbandoned()) {
            return;
        }
        WorkerContext other = inCall.getAndSet(worker.index(), worker);
        // Either may have been abandoned by now, before its thread got this far.
        if (other != null && !other.isAbandoned() && !worker.isAbandoned()) {
            violations.add("worker " + worker.index() + " is in two calls at once");
        }
    }

    void leave(WorkerContext worker) {
        inCall.compareAndSet(worker.index(), worker, null);
    }

    void started() {
        unstopped.incrementAndGet();
    }

    void stopped() {
        unstopped.decrementAndGet();
    }

    void audit() {
        violations.expect("the number of start hooks without a stop hook", unstopped.get(), 0);
    }
}
