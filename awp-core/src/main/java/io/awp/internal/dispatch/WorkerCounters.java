package io.awp.internal.dispatch;

import io.awp.Timing;
import io.awp.internal.metrics.Samples;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What a worker counts off the fast path. It carries on across restarts, and any thread may read it. */
public final class WorkerCounters {
    private final AtomicLong errors = new AtomicLong();
    private final AtomicLong callbackErrors = new AtomicLong();
    private final AtomicLong restarts = new AtomicLong();
    private final AtomicLong stalls = new AtomicLong();
    private final AtomicLong moves = new AtomicLong();
    private final AtomicLong parks = new AtomicLong();
    private final AtomicLong budgetViolations = new AtomicLong();
    private final AtomicLong refusedHandOffs = new AtomicLong();
    private final Progress progress = new Progress();
    private final @Nullable Samples samples;

    WorkerCounters(Timing timing) {
        samples = timing == Timing.OFF ? null : new Samples();
    }

    void countError() {
        errors.incrementAndGet();
    }

    public long errors() {
        return errors.get();
    }

    void countRefusedHandOff() {
        refusedHandOffs.incrementAndGet();
    }

    /** Counts the errors in which a call could not pass a frame on, as a pool had closed or the wait had no end. */
    public long refusedHandOffs() {
        return refusedHandOffs.get();
    }

    void countCallbackError() {
        callbackErrors.incrementAndGet();
    }

    public long callbackErrors() {
        return callbackErrors.get();
    }

    void countRestart() {
        restarts.incrementAndGet();
    }

    public long restarts() {
        return restarts.get();
    }

    public void countStall() {
        stalls.incrementAndGet();
    }

    public long stalls() {
        return stalls.get();
    }

    void countMove() {
        moves.incrementAndGet();
    }

    public long moves() {
        return moves.get();
    }

    /** Only the worker's owner counts, so this needs no locked instruction. */
    void countPark() {
        parks.setRelease(parks.getPlain() + 1);
    }

    public long parks() {
        return parks.get();
    }

    void countBudgetViolation() {
        budgetViolations.setRelease(budgetViolations.getPlain() + 1);
    }

    public long budgetViolations() {
        return budgetViolations.get();
    }

    Progress progress() {
        return progress;
    }

    public @Nullable Samples samples() {
        return samples;
    }
}
