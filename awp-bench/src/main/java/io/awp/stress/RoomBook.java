package io.awp.stress;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Checks that every callback given to {@code onRoom} runs exactly once. */
final class RoomBook {
    private final Violations violations;
    private final AtomicInteger made = new AtomicInteger();
    private final Semaphore ran = new Semaphore(0);

    RoomBook(Violations violations) {
        this.violations = violations;
    }

    /** Returns a callback that goes into the books, and runs {@code then}. */
    Runnable callback(Runnable then) {
        made.incrementAndGet();
        AtomicBoolean called = new AtomicBoolean();
        return () -> {
            if (called.getAndSet(true)) {
                violations.add("a room callback ran twice");
            } else {
                then.run();
                ran.release();
            }
        };
    }

    /** Checks the books. A shutdown with no time does not wait for callbacks, so this does. */
    void audit(Duration patience) throws InterruptedException {
        if (!ran.tryAcquire(made.get(), patience.toNanos(), TimeUnit.NANOSECONDS)) {
            violations.add((made.get() - ran.availablePermits()) + " room callbacks never ran");
        }
    }
}
