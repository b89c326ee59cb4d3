package io.awp.internal.worker;

import io.awp.WorkerContext;
import org.jspecify.annotations.Nullable;

/** A {@link Worker} that runs in steps on whichever thread calls it, one thread at a time. */
public final class BorrowedWorker {
    private final Worker worker;

    /** Null for good if the pool could not start. */
    private @Nullable WorkLoop loop;

    public BorrowedWorker(Seat seat, Overseer overseer) {
        worker = new Worker(seat, WorkerContext.StartReason.POOL_START, overseer, task -> Thread.currentThread());
        worker.takeSeat();
    }

    public void start() {
        loop = worker.startOnCaller();
    }

    /** Makes the calling thread the shard's worker. */
    public void moveToCaller() {
        if (worker.thread() != Thread.currentThread()) {
            worker.moveToCaller();
        }
    }

    /** Returns the work that the agent reported. */
    public int poll(boolean oneRecord) {
        return loop == null ? 0 : loop.poll(oneRecord ? 1 : Batches.MAX_RECORDS);
    }

    public boolean hasRecord() {
        return loop != null && loop.hasRecord();
    }

    public boolean isOver() {
        return loop == null || loop.isOver();
    }

    /** The frames and tasks that it has finished. */
    public long finished() {
        return worker.seat().finished();
    }

    /** Runs the stop hooks, and leaves the seat. If a hook throws, call it again until it {@link #hasStopped}. */
    public void stop() {
        worker.stopOnCaller();
    }

    public boolean hasStopped() {
        return worker.hasExited();
    }
}
