package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.PoolListener;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import io.awp.internal.recording.Flight;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.BorrowedWorker;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Overseer;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a threadless pool's workers and its shutdown on the threads that call it, one at a time. */
public final class CallerDriver implements Driver {
    private static final long CLAIM_POLL_NANOS = 100_000;

    private final String poolName;
    private final List<Crew> crews;
    private final EventFeed events;
    private final BorrowedWorker[] workers;

    /** Fair, so that a shutdown gets its turn beside a thread that polls without a pause. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private volatile @Nullable Deadline deadline;
    private volatile @Nullable ShutdownReport report;

    /** The worker to poll next, so that one whose handler keeps throwing cannot starve the others. */
    private int next;

    private record Deadline(long beganNanos, long endNanos) {
        long nanosLeft() {
            return endNanos - System.nanoTime();
        }
    }

    public CallerDriver(String poolName, List<Crew> crews, PoolListener listener) {
        this.poolName = poolName;
        this.crews = crews;
        this.events = new EventFeed(poolName, listener, () -> {});
        this.workers = crews.stream()
                .map(crew -> new BorrowedWorker(crew.seats().get(0), new Unwatched(crew.shard(), events)))
                .toArray(BorrowedWorker[]::new);
    }

    /** Starts each worker. If one throws, it stops those that it started. */
    public void start() {
        try {
            Arrays.stream(workers).forEach(BorrowedWorker::start);
        } catch (RuntimeException | Error e) {
            stopWorkers(new ArrayList<>());
            throw e;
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

    private int round() {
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
            Deadline limit = deadline;
            if (limit != null && limit.nanosLeft() <= 0) {
                haltAll();
            }
            // During a drain the deadline is looked at after every frame.
            agentWork += worker.poll(limit != null);
        }
        deliverEvents();
        return agentWork;
    }

    private void deliverEvents() {
        while (events.deliverOnCaller()) {
            // Each call delivers one.
        }
    }

    private void haltAll() {
        crews.forEach(crew -> crew.shard().halt());
    }

    private long finished() {
        long sum = 0;
        for (BorrowedWorker worker : workers) {
            sum += worker.finished();
        }
        return sum;
    }

    private boolean hasRecord() {
        for (BorrowedWorker worker : workers) {
            if (worker.hasRecord()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public synchronized boolean beginShutdown(Duration timeout, boolean drain) {
        boolean first = deadline == null;
        if (first) {
            long now = System.nanoTime();
            deadline = new Deadline(now, now + Threads.nanos(timeout));
        }
        crews.stream().map(Crew::shard).forEach(drain ? Shard::close : Shard::halt);
        return first;
    }

    @Override
    public ShutdownReport awaitShutdown() {
        Deadline limit = Objects.requireNonNull(deadline);
        if (isCallbackThread()) {
            throw new IllegalStateException(
                    "a callback cannot wait for the shutdown of threadless pool " + poolName + "; use requestShutdown");
        }
        if (!lock.tryLock()) {
            Threads.await(
                    lock::isHeldByCurrentThread,
                    nanos -> lock.tryLock(nanos, TimeUnit.NANOSECONDS),
                    limit.endNanos + Shutdown.SETTLE_NANOS);
        }
        if (!lock.isHeldByCurrentThread()) {
            haltAll();
            throw new IllegalStateException("threadless pool " + poolName
                    + " has halted, but another thread is still in a call; shut down again for the report");
        }
        try {
            ShutdownReport made = report;
            return made != null ? made : finish(limit);
        } finally {
            lock.unlock();
        }
    }

    private ShutdownReport finish(Deadline limit) {
        List<Throwable> failures = new ArrayList<>();
        while (limit.nanosLeft() > 0 && !Arrays.stream(workers).allMatch(BorrowedWorker::isOver)) {
            long before = finished();
            attempt(this::round, failures);
            if (finished() == before && !hasRecord()) {
                LockSupport.parkNanos(CLAIM_POLL_NANOS);
            }
        }
        haltAll();
        while (!attempt(this::deliverEvents, failures)) {
            // Each failure uses one up.
        }
        stopWorkers(failures);
        List<ShardReport> shards = crews.stream()
                .<ShardReport>map(crew -> ShardAccount.settle(crew, List.of(), limit.beganNanos))
                .toList();
        ShutdownReport made =
                new FinalReport(poolName, Duration.ofNanos(System.nanoTime() - limit.beganNanos), shards, List.of());
        report = made;
        Flight.shutdown(poolName, made);
        if (failures.isEmpty()) {
            return made;
        }
        if (failures.get(0) instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) failures.get(0);
    }

    private void stopWorkers(List<Throwable> failures) {
        for (BorrowedWorker worker : workers) {
            while (!worker.hasStopped()) {
                attempt(worker::stop, failures);
            }
        }
    }

    /** Returns whether the step returned. Only the first failure is kept. */
    private static boolean attempt(Runnable step, List<Throwable> failures) {
        try {
            step.run();
            return true;
        } catch (RuntimeException | Error e) {
            if (failures.isEmpty()) {
                failures.add(e);
            }
            return false;
        }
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
            if (shard.fail(cause)) {
                events.post(Event.of(PoolEvent.Kind.SHARD_FAILURE, shard).causedBy(cause));
            }
        }

        @Override
        public void ended(Worker worker) {}

        @Override
        public void recovered(Worker worker) {}

        @Override
        public void pinFailed(Worker worker, Throwable cause) {}
    }
}
