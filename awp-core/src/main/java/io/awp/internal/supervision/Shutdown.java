package io.awp.internal.supervision;

import io.awp.RunningCall;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import io.awp.internal.recording.Flight;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pool's shutdown: close, drain, halt at the deadline, report. The {@link Supervisor}'s thread drives it, so that
 * it needs no caller to wait. Callers that do wait drive it too once the deadline has passed, so that it is kept
 * whatever that thread is doing.
 */
final class Shutdown {
    /** Lets workers that are healthy but busy at the deadline finish their call and run their stop hook. */
    static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final String poolName;
    private final List<ShardWarden> wardens;
    private final EventFeed events;
    private final CountDownLatch reported = new CountDownLatch(1);

    /** Threads that wait for the report, and so must not be waited for. */
    private final Set<Thread> waiting = ConcurrentHashMap.newKeySet();

    private final Object reportLock = new Object();

    // Written once, before begun.
    private long beganNanos;
    private long deadlineNanos;

    private volatile boolean begun;
    private volatile @Nullable ShutdownReport report;

    Shutdown(String poolName, List<ShardWarden> wardens, EventFeed events) {
        this.poolName = poolName;
        this.wardens = wardens;
        this.events = events;
    }

    /** Closes admission. Returns whether this was the first call, whose deadline governs. */
    synchronized boolean begin(Duration deadline, boolean drain) {
        boolean first = !begun;
        if (first) {
            beganNanos = System.nanoTime();
            deadlineNanos = beganNanos + Threads.nanos(deadline);
        }
        if (drain) {
            wardens.forEach(warden -> warden.crew().shard().close());
        } else {
            haltAll();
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
        if (overdue >= SETTLE_NANOS || isAtRest()) {
            finish();
        }
    }

    private void haltAll() {
        wardens.forEach(warden -> warden.crew().shard().halt());
    }

    boolean isAwaitedBy(Thread thread) {
        return waiting.contains(thread);
    }

    private boolean isAtRest() {
        if (!wardens.stream().allMatch(warden -> warden.isAtRest(this::isAwaitedBy))) {
            return false;
        }
        events.close();
        return events.hasEnded() || isAwaitedBy(events.thread());
    }

    private void finish() {
        synchronized (reportLock) {
            if (report != null) {
                return;
            }
            haltAll();
            List<ShardReport> shards = wardens.stream()
                    .<ShardReport>map(warden -> ShardAccount.settle(warden.crew(), warden.former(), beganNanos))
                    .toList();
            events.close();
            joinEndingThreads();
            List<RunningCall> running = Stream.concat(
                            shards.stream().flatMap(shard -> shard.runningCalls().stream()),
                            events.runningCall().stream())
                    .toList();
            ShutdownReport made =
                    new FinalReport(poolName, Duration.ofNanos(System.nanoTime() - beganNanos), shards, running);
            Flight.shutdown(poolName, made);
            report = made;
            reported.countDown();
        }
    }

    private void joinEndingThreads() {
        long until = deadlineNanos + 2 * SETTLE_NANOS;
        wardens.stream()
                .flatMap(ShardWarden::workers)
                .filter(worker -> worker.hasExited() || worker.hasEnded())
                .forEach(worker -> Threads.join(worker.thread(), until));
        if (events.runningCall().isEmpty()) {
            Threads.join(events.thread(), until);
        }
    }

    /** Waits for the report, and for the thread that drives the shutdown to end. */
    ShutdownReport await(Thread driver) {
        waiting.add(Thread.currentThread());
        try {
            // A factory or a start hook may get here before the driver has started, and it may never start.
            while (!isOver() && driver.getState() == Thread.State.NEW) {
                advanceAt(System.nanoTime() + POLL_NANOS);
            }
            for (long until = deadlineNanos; !isOver(); until += SETTLE_NANOS) {
                advanceAt(until);
            }
            Threads.join(driver, deadlineNanos + 2 * SETTLE_NANOS);
            return Objects.requireNonNull(report);
        } finally {
            waiting.remove(Thread.currentThread());
        }
    }

    private void advanceAt(long nanos) {
        Threads.await(this::isOver, left -> reported.await(left, TimeUnit.NANOSECONDS), nanos);
        advance();
    }
}
