package io.awp.internal.supervision;

import io.awp.ShardReport;
import io.awp.ShutdownReport;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Seat;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One pool's shutdown: close, drain, halt at the deadline, report. The {@link Supervisor}'s thread drives it, so that
 * it needs no caller to wait. Callers that do wait drive it too once the deadline has passed, so that it is kept
 * whatever that thread is doing.
 */
final class Shutdown {
    /** Lets workers that are healthy but busy at the deadline finish their call and run their stop hook. */
    private static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Keeps sums of times from overflowing; over 70 years. */
    private static final long LONGEST_NANOS = Long.MAX_VALUE / 4;

    private final String poolName;
    private final List<Crew> crews;
    private final CountDownLatch reported = new CountDownLatch(1);

    /** Threads that wait for the report, and so must not be waited for. */
    private final Set<Thread> waiting = ConcurrentHashMap.newKeySet();

    private final Object reportLock = new Object();

    // Written once, before begun.
    private long beganNanos;
    private long deadlineNanos;

    private volatile boolean begun;
    private volatile @Nullable ShutdownReport report;

    Shutdown(String poolName, List<Crew> crews) {
        this.poolName = poolName;
        this.crews = crews;
    }

    /** Closes admission. Returns whether this was the first call, whose deadline governs. */
    synchronized boolean begin(Duration deadline, boolean drain) {
        boolean first = !begun;
        if (first) {
            beganNanos = System.nanoTime();
            deadlineNanos = beganNanos + Math.min(LONGEST_NANOS, TimeUnit.NANOSECONDS.convert(deadline));
        }
        for (Crew crew : crews) {
            if (drain) {
                crew.shard().close();
            } else {
                crew.shard().halt();
            }
        }
        begun = true;
        return first;
    }

    boolean hasBegun() {
        return begun;
    }

    boolean isOver() {
        return report != null;
    }

    /** Takes whatever step is due. It does not wait for the drain. */
    void advance() {
        long overdue = System.nanoTime() - deadlineNanos;
        if (overdue >= 0) {
            haltAll();
        }
        if (overdue >= SETTLE_NANOS || crews.stream().allMatch(this::isAtRest)) {
            finish();
        }
    }

    private void haltAll() {
        crews.forEach(crew -> crew.shard().halt());
    }

    private boolean isAtRest(Crew crew) {
        return crew.seats().stream().map(Seat::worker).allMatch(w -> w.hasExited() || waiting.contains(w.thread()));
    }

    private void finish() {
        synchronized (reportLock) {
            if (report != null) {
                return;
            }
            haltAll();
            List<ShardReport> shards = crews.stream()
                    .<ShardReport>map(crew -> ShardAccount.settle(crew, beganNanos))
                    .toList();
            crews.stream()
                    .flatMap(crew -> crew.seats().stream())
                    .map(Seat::worker)
                    .filter(Worker::hasExited)
                    .forEach(worker -> Threads.join(worker.thread(), deadlineNanos + 2 * SETTLE_NANOS));
            report = new FinalReport(
                    poolName,
                    Duration.ofNanos(System.nanoTime() - beganNanos),
                    shards,
                    shards.stream()
                            .flatMap(shard -> shard.runningCalls().stream())
                            .toList());
            reported.countDown();
        }
    }

    /** Waits for the report, and for the thread that drives the shutdown to end. */
    ShutdownReport await(Thread driver) {
        waiting.add(Thread.currentThread());
        try {
            for (long until = deadlineNanos; !isOver(); until += SETTLE_NANOS) {
                Threads.await(this::isOver, nanos -> reported.await(nanos, TimeUnit.NANOSECONDS), until);
                advance();
            }
            Threads.join(driver, deadlineNanos + 2 * SETTLE_NANOS);
            return Objects.requireNonNull(report);
        } finally {
            waiting.remove(Thread.currentThread());
        }
    }
}
