package io.awp.internal.supervision;

import io.awp.PoolListener;
import io.awp.ShutdownReport;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.BorrowedWorker;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Overseer;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** Runs a threadless pool's workers on the threads that call it, one at a time. */
public final class CallerDriver implements Driver {
    private final String poolName;
    private final List<Crew> crews;
    private final EventFeed events;
    private final BorrowedWorker[] workers;

    /** Fair, so that a shutdown gets its turn beside a thread that polls without a pause. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private final CallerShutdown shutdown;

    /** The worker to poll next, so that one whose handler keeps throwing cannot starve the others. */
    private int next;

    public CallerDriver(String poolName, List<Crew> crews, PoolListener listener) {
        this.poolName = poolName;
        this.crews = crews;
        this.events = new EventFeed(poolName, listener, () -> {});
        this.workers = crews.stream()
                .map(crew -> new BorrowedWorker(crew.seats().get(0), new Unwatched(crew.shard(), events)))
                .toArray(BorrowedWorker[]::new);
        this.shutdown = new CallerShutdown(poolName, crews, this, lock);
    }

    /** Starts each worker. If one throws, it stops those that it started. */
    public void start() {
        acquire();
        try {
            Arrays.stream(workers).forEach(BorrowedWorker::start);
        } catch (RuntimeException | Error e) {
            shutdown.abort();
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
            } while (hasRecord());
            return finished() - before;
        } finally {
            lock.unlock();
        }
    }

    private void acquire() {
        if (lock.isHeldByCurrentThread()) {
            throw new IllegalStateException("a callback cannot poll or drain pool " + poolName + ", which called it");
        }
        lock.lock();
    }

    int round() {
        // All before any runs: a handler that submits to another full shard must be refused, as nobody else can poll.
        for (BorrowedWorker worker : workers) {
            worker.moveToCaller();
        }
        // Before as well as after, since a worker that throws every time would otherwise starve them.
        deliverEvents();
        int agentWork = 0;
        for (int i = 0; i < workers.length; i++) {
            BorrowedWorker worker = workers[next];
            next = (next + 1) % workers.length;
            // During a drain the deadline is looked at after every frame.
            agentWork += worker.poll(shutdown.keepDeadline());
        }
        deliverEvents();
        return agentWork;
    }

    void deliverEvents() {
        while (events.deliverOnCaller()) {
            // Each call delivers one.
        }
    }

    long finished() {
        long sum = 0;
        for (BorrowedWorker worker : workers) {
            sum += worker.finished();
        }
        return sum;
    }

    boolean hasRecord() {
        for (BorrowedWorker worker : workers) {
            if (worker.hasRecord()) {
                return true;
            }
        }
        return false;
    }

    List<BorrowedWorker> borrowed() {
        return List.of(workers);
    }

    @Override
    public boolean beginShutdown(Duration timeout, boolean drain) {
        return shutdown.begin(timeout, drain);
    }

    @Override
    public ShutdownReport awaitShutdown() {
        return shutdown.await();
    }

    @Override
    public boolean isCallbackThread() {
        return lock.isHeldByCurrentThread();
    }

    @Override
    public boolean helpOut() {
        boolean isWorker = !isCallbackThread() && crews.get(0).shard().isWorker(Thread.currentThread());
        if (isWorker) {
            poll();
        }
        return isWorker;
    }

    @Override
    public EventFeed events() {
        return events;
    }

    @Override
    public Stream<Worker> workers() {
        return crews.stream().map(crew -> crew.seats().get(0).worker());
    }

    /** With no threads, nothing ends, stalls or is pinned. */
    private record Unwatched(Shard shard, EventFeed events) implements Overseer {
        @Override
        public void fail(Throwable cause) {
            ShardWarden.fail(shard, cause, events);
        }

        @Override
        public void ended(Worker worker) {}

        @Override
        public void recovered(Worker worker) {}

        @Override
        public void pinFailed(Worker worker, Throwable cause) {}
    }
}
