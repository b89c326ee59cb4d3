package io.awp.internal.supervision;

import io.awp.ShutdownReport;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.RateLimitedLog;
import io.awp.internal.worker.Seat;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Owns a pool's threads from start to shutdown. Its own thread looks at each shard once an interval, and at once when a
 * worker ends. With supervision off it only fails the shards of dead workers, and drives the shutdown.
 *
 * <p>That thread is also what keeps the JVM alive, until the report is made. The workers are daemons, so one that is
 * stuck for good cannot keep the JVM from exiting after that. It does so for a thread factory's non-daemon workers too,
 * or the JVM could exit between a worker's death and its replacement.
 */
public final class Supervisor implements Driver {
    private static final long START_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** A constant field is made when the class loads, but a literal only when it is first reached. */
    private static final String ROUND_FAILED = "a round of supervision failed";

    private final Rules rules;
    private final Thread thread;
    private final EventFeed events;
    private final List<ShardWarden> wardens;
    private final Shutdown shutdown;
    private final Predicate<Thread> awaitsReport;
    private final RateLimitedLog log;

    public Supervisor(String poolName, List<Crew> crews, ClaimRegistry claims, Rules rules) {
        this.rules = rules;
        this.thread = new Thread(this::run, poolName + (rules.enabled() ? "-supervisor" : "-keeper"));
        this.events = new EventFeed(poolName, rules.listener(), this::wake);
        this.wardens = crews.stream()
                .map(crew -> new ShardWarden(crew, claims, rules, events, this::wake))
                .toList();
        this.shutdown = new Shutdown(poolName, wardens, events);
        this.awaitsReport = shutdown::isAwaitedBy;
        this.log = new RateLimitedLog(poolName);
    }

    /** Starts all threads, and waits until each worker is ready. If that fails, it stops those that it started. */
    public void start(Duration cleanUpTimeout) {
        List<Worker> workers = new ArrayList<>();
        try {
            events.thread().start();
            for (ShardWarden warden : wardens) {
                for (Seat seat : warden.crew().seats()) {
                    workers.add(warden.startFirstWorker(seat));
                }
            }
            runFactories(workers);
            thread.setDaemon(rules.threadFactory() != null
                    && workers.stream().allMatch(worker -> worker.thread().isDaemon()));
            thread.start();
        } catch (RuntimeException | Error e) {
            shutdown.begin(Duration.ZERO, false);
            workers.forEach(Worker::cancel);
            long until = System.nanoTime() + Math.max(Threads.nanos(cleanUpTimeout), TimeUnit.SECONDS.toNanos(1));
            workers.forEach(worker -> Threads.join(worker.thread(), until));
            events.close();
            Threads.join(events.thread(), until);
            Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
            throw new IllegalStateException("a worker could not start: " + cause.getMessage(), cause);
        }
    }

    /** Comes last, as a factory may call the pool, which needs a worker in every seat. */
    private void runFactories(List<Worker> workers) {
        startAwaits(caller -> workers.stream()
                .anyMatch(w -> w.thread() == caller && !w.ready().isDone()));
        workers.forEach(Worker::admit);
        workers.forEach(Supervisor::awaitReady);
        startAwaits(caller -> false);
    }

    private void startAwaits(Predicate<Thread> threads) {
        wardens.forEach(warden -> warden.crew().shard().startAwaits(threads));
    }

    /** A factory may wrap the worker's task in code that fails before it, so the thread is watched too. */
    private static void awaitReady(Worker worker) {
        CompletableFuture<?> ready = worker.ready();
        CountDownLatch done = new CountDownLatch(1);
        var unused = ready.whenComplete((result, failure) -> done.countDown());
        while (!ready.isDone() && worker.thread().isAlive()) {
            Threads.await(
                    ready::isDone,
                    nanos -> done.await(nanos, TimeUnit.NANOSECONDS),
                    System.nanoTime() + START_POLL_NANOS);
        }
        if (!ready.isDone()) {
            throw new IllegalStateException("thread \"" + worker.thread().getName()
                    + "\" of the thread factory ended without running its task");
        }
        ready.join();
    }

    private void run() {
        long last = System.nanoTime();
        while (!shutdown.isOver()) {
            long now = System.nanoTime();
            // A round that comes very late means that this thread could not run, so perhaps nothing could.
            round(now - last > 2 * rules.interval() ? rules.interval() : now - last);
            last = now;
            pause();
        }
    }

    private void round(long elapsedNanos) {
        try {
            for (int i = 0; i < wardens.size(); i++) {
                wardens.get(i).check(elapsedNanos, awaitsReport);
            }
            if (shutdown.hasBegun()) {
                shutdown.advance();
            }
        } catch (RuntimeException | Error e) {
            // Most likely the heap is exhausted. The next round starts afresh.
            log.warnSafely(ROUND_FAILED, e);
        }
    }

    private void pause() {
        Thread.interrupted();
        if (!shutdown.hasBegun()) {
            LockSupport.parkNanos(this, rules.interval());
        } else if (!shutdown.isOver()) {
            LockSupport.parkNanos(this, Math.min(rules.interval(), Shutdown.POLL_NANOS));
        }
    }

    private void wake() {
        LockSupport.unpark(thread);
    }

    @Override
    public boolean beginShutdown(Duration deadline, boolean drain) {
        boolean first = shutdown.begin(deadline, drain);
        wake();
        return first;
    }

    @Override
    public ShutdownReport awaitShutdown() {
        return shutdown.await(thread);
    }

    @Override
    public boolean isCallbackThread() {
        Thread caller = Thread.currentThread();
        return caller == thread || caller == events.thread() || workers().anyMatch(worker -> worker.thread() == caller);
    }

    @Override
    public boolean helpOut() {
        return false;
    }

    @Override
    public Stream<Worker> workers() {
        return wardens.stream().flatMap(ShardWarden::workers);
    }

    @Override
    public EventFeed events() {
        return events;
    }
}
