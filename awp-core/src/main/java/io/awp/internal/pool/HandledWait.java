package io.awp.internal.pool;

import io.awp.internal.shard.Gate;
import io.awp.internal.supervision.Driver;
import io.awp.internal.supervision.Threads;
import io.awp.internal.worker.Crew;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One call of {@link io.awp.WorkerPool#awaitHandled}. */
final class HandledWait {
    /** How soon a wait notices that its shard has stopped. */
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Driver driver;
    private final long untilNanos;

    HandledWait(Driver driver, Duration timeout) {
        this.driver = driver;
        this.untilNanos = System.nanoTime() + Threads.nanos(timeout);
    }

    boolean await(List<Crew> crews) {
        Thread caller = Thread.currentThread();
        if (driver.isCallbackThread()
                && crews.stream().anyMatch(crew -> crew.shard().isWorker(caller))) {
            throw new IllegalStateException(
                    "a worker cannot call awaitHandled on its own pool: it would wait for itself");
        }
        List<@Nullable CountDownLatch> marks = new ArrayList<>();
        crews.forEach(crew -> marks.add(crew.mark()));
        try {
            for (int i = 0; i < crews.size(); i++) {
                if (!await(crews.get(i), marks.get(i))) {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException e) {
            caller.interrupt();
            return false;
        }
    }

    /** The counts decide where the mark cannot: a closed shard has none, and a halted or sleepy one may not pass it. */
    private boolean await(Crew crew, @Nullable CountDownLatch mark) throws InterruptedException {
        CountDownLatch passed = mark != null ? mark : new CountDownLatch(1);
        while (true) {
            boolean helped = driver.helpOut();
            boolean halted = crew.shard().gate().has(Gate.HALTED);
            // A halt lets each worker finish its frame, and those may be the last.
            boolean stopped = halted
                    && !(crew.isWindingDown() && backlog(crew) <= crew.seats().size());
            long left = untilNanos - System.nanoTime();
            // The counts leave open claims out, but those take space.
            boolean countsDecide = halted
                    || ((mark == null || left <= 0) && crew.shard().rings().depthBytes() == 0);
            if (passed.getCount() == 0 || (countsDecide && backlog(crew) <= 0)) {
                return true;
            }
            if (stopped || left <= 0) {
                return false;
            }
            if (passed.await(helped ? 0 : Math.min(left, SLICE_NANOS), TimeUnit.NANOSECONDS)) {
                return true;
            }
        }
    }

    private static long backlog(Crew crew) {
        return crew.shard().rings().submitted() - crew.finished();
    }
}
