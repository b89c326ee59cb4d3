package io.awp.internal.supervision;

import io.awp.ShardReport;
import io.awp.ShutdownReport;
import io.awp.internal.recording.Flight;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.BorrowedWorker;
import io.awp.internal.worker.Crew;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A threadless pool's shutdown. The thread that waits for it takes the {@link CallerDriver}'s lock, and drains. */
final class CallerShutdown {
    private static final long CLAIM_POLL_NANOS = 100_000;

    private final String poolName;
    private final List<Crew> crews;
    private final CallerDriver driver;
    private final ReentrantLock lock;
    private volatile @Nullable Deadline deadline;
    private volatile @Nullable ShutdownReport report;

    private record Deadline(long beganNanos, long endNanos) {
        long nanosLeft() {
            return endNanos - System.nanoTime();
        }
    }

    CallerShutdown(String poolName, List<Crew> crews, CallerDriver driver, ReentrantLock lock) {
        this.poolName = poolName;
        this.crews = crews;
        this.driver = driver;
        this.lock = lock;
    }

    synchronized boolean begin(Duration timeout, boolean drain) {
        boolean first = deadline == null;
        if (first) {
            long now = System.nanoTime();
            deadline = new Deadline(now, now + Threads.nanos(timeout));
        }
        crews.stream().map(Crew::shard).forEach(drain ? Shard::close : Shard::halt);
        return first;
    }

    /** Halts the shards once the deadline has passed. Returns whether the shutdown has begun. */
    boolean keepDeadline() {
        Deadline limit = deadline;
        if (limit != null && limit.nanosLeft() <= 0) {
            haltAll();
        }
        return limit != null;
    }

    /** Ends a pool that could not start. The caller holds the lock, and has a failure of its own to throw. */
    void abort() {
        begin(Duration.ZERO, false);
        stopWorkers(new ArrayList<>());
    }

    ShutdownReport await() {
        Deadline limit = Objects.requireNonNull(deadline);
        if (lock.isHeldByCurrentThread()) {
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
        while (limit.nanosLeft() > 0 && !driver.borrowed().stream().allMatch(BorrowedWorker::isOver)) {
            long before = driver.finished();
            attempt(driver::round, failures);
            if (driver.finished() == before && !driver.hasRecord()) {
                LockSupport.parkNanos(CLAIM_POLL_NANOS);
            }
        }
        haltAll();
        while (!attempt(driver::deliverEvents, failures)) {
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
        for (BorrowedWorker worker : driver.borrowed()) {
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

    private void haltAll() {
        crews.forEach(crew -> crew.shard().halt());
    }
}
