package io.awp.internal.supervision;

import io.awp.ShutdownReport;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.EventLoop;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a threadless pool's event loop on the threads that call it, one at a time. A shutdown drains on its caller. */
public final class CallerDriver implements Driver {
    private static final long CLAIM_POLL_NANOS = 100_000;

    private final PoolContext context;
    private final List<Worker> workers;
    private final EventLoop loop;
    private final ShutdownCoordinator shutdown;

    /** During a drain, the deadline is looked at after every frame. */
    private final BooleanSupplier draining;

    /** Fair, so that a shutdown gets its turn beside a thread that polls without a pause. */
    private final ReentrantLock lock = new ReentrantLock(true);

    /** The first throw of a callback during the shutdown. */
    private @Nullable Throwable failure;

    public CallerDriver(WorkerGroup group) {

        this.context = group.context();
        this.workers = group.workers();
        this.loop = group.populateOnCaller();
        this.shutdown = new ShutdownCoordinator(group, () -> true);
        this.draining = shutdown::keepDeadline;
    }

    @Override
    public void start() {
        acquire();
        try {
            loop.startOnCaller();
        } catch (RuntimeException | Error e) {
            shutdown.begin(0, false);
            stopWorkers();
            failure = null;
            throw e;
        } finally {
            lock.unlock();
        }
    }

    /** Gives each worker a turn. Returns the frames and tasks that they finished, plus their agents' work. */
    public int poll() {
        acquire();
        try {
            long before = finished();
            return round() + (int) (finished() - before);
        } finally {
            lock.unlock();
        }
    }

    public long drain() {
        acquire();
        try {
            long before = finished();
            do {
                round();
            } while (hasBacklog());
            return finished() - before;
        } finally {
            lock.unlock();
        }
    }

    private void acquire() {
        if (lock.isHeldByCurrentThread()) {
            throw new IllegalStateException(
                    "a callback cannot poll or drain pool " + context.config().name() + ", which called it");
        }
        lock.lock();
    }

    private int round() {
        loop.moveToCaller();
        for (int i = 0; i < workers.size(); i++) {
            context.failIfFaulty(workers.get(i).shard());
        }
        // Before as well as after, since a worker that throws every time would otherwise starve them.
        context.notifier().deliverOnCaller();
        int agentWork = loop.poll(draining);
        context.notifier().deliverOnCaller();
        return agentWork;
    }

    private long finished() {
        long sum = 0;
        for (int i = 0; i < workers.size(); i++) {
            sum += workers.get(i).finished();
        }
        return sum;
    }

    private boolean hasBacklog() {
        for (int i = 0; i < workers.size(); i++) {
            if (workers.get(i).hasBacklog()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public ShutdownCoordinator shutdown() {
        return shutdown;
    }

    @Override
    public ShutdownReport awaitShutdown() {
        String name = context.config().name();
        if (lock.isHeldByCurrentThread()) {
            throw new IllegalStateException(
                    "a callback cannot wait for the shutdown of threadless pool " + name + "; use requestShutdown");
        }
        if (!lock.tryLock()) {
            Threads.await(
                    lock::isHeldByCurrentThread,
                    nanos -> lock.tryLock(nanos, TimeUnit.NANOSECONDS),
                    shutdown.deadlineNanos() + ShutdownCoordinator.SETTLE_NANOS);
        }
        if (!lock.isHeldByCurrentThread()) {
            shutdown.halt();
            throw new IllegalStateException("threadless pool " + name
                    + " has halted, but another thread is still in a call; shut down again for the report");
        }
        try {
            return shutdown.isOver() ? shutdown.finish() : drainAndFinish();
        } finally {
            lock.unlock();
        }
    }

    private ShutdownReport drainAndFinish() {
        while (shutdown.deadlineNanos() - System.nanoTime() > 0
                && !workers.stream().allMatch(Worker::isOver)) {
            long before = finished();
            attempt(this::round);
            shutdown.advanceDrain();
            if (finished() == before && !hasBacklog()) {
                LockSupport.parkNanos(CLAIM_POLL_NANOS);
            }
        }
        shutdown.halt();
        while (!attempt(context.notifier()::deliverOnCaller)) {
            // A delivery that throws has left the queue all the same.
        }
        stopWorkers();
        ShutdownReport report = shutdown.finish();
        if (failure != null) {
            throw Threads.rethrow(failure);
        }
        return report;
    }

    private void stopWorkers() {
        loop.moveToCaller();
        for (Worker worker : workers) {
            while (!worker.instance().hasEnded()) {
                attempt(() -> worker.stop(loop));
            }
        }
    }

    /** Returns whether the step returned. Only the first failure is kept. */
    private boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (RuntimeException | Error e) {
            failure = failure == null ? e : failure;
            return false;
        }
    }

    @Override
    public boolean isCallbackThread() {
        return lock.isHeldByCurrentThread();
    }

    @Override
    public boolean isWorkerThread() {
        return isCallbackThread();
    }

    @Override
    public boolean pollIfCallerIsWorker() {
        boolean isWorker = !isCallbackThread() && loop.thread() == Thread.currentThread();
        if (isWorker) {
            poll();
        }
        return isWorker;
    }
}
