package io.awp.stress;

import io.awp.Frame;
import io.awp.OutcomeUnknownException;
import io.awp.PoolMetrics;
import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One pool's life under one {@link Scenario}. */
final class Round {
    /** Nothing in a round takes nearly this long, unless it hangs. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Scenario scenario;
    private final Violations violations;
    private final Ledger ledger;
    private final SplittableRandom random;
    private final AtomicLong seeds;
    private final AtomicInteger unstopped = new AtomicInteger();
    private final Queue<Thread> workers = new ConcurrentLinkedQueue<>();

    Round(Scenario scenario, Violations violations) {
        this.scenario = scenario;
        this.violations = violations;
        this.ledger = new Ledger(scenario, violations);
        this.random = new SplittableRandom(~scenario.seed());
        this.seeds = new AtomicLong(random.nextLong());
    }

    /** Runs and audits the round, and returns the pool's last metrics. */
    PoolMetrics run() throws InterruptedException {
        WorkerPool pool = scenario.builder()
                .handlerFactory(
                        worker -> new FaultyHandler(scenario, seeds.incrementAndGet(), ledger, violations, unstopped))
                .errorHandler(this::onError)
                .listener(event -> {})
                .threadFactory(task -> {
                    Thread thread = daemon(task, "stress-worker");
                    workers.add(thread);
                    return thread;
                })
                .start();
        List<Thread> feeders = new ArrayList<>();
        for (int i = 0; i < scenario.producers(); i++) {
            feeders.add(daemon(new Feeder(scenario, i, pool, ledger), "stress-feeder-" + i));
        }
        feeders.forEach(Thread::start);
        harass(pool, feeders);
        ShutdownReport report = end(pool);
        join(feeders);
        join(workers);
        ledger.audit(report);
        violations.expect("the number of start hooks without a stop hook", unstopped.get(), 0);
        PoolMetrics metrics = pool.metrics();
        violations.expect("submitted in the metrics", metrics.submitted(), report.submitted());
        violations.expect("processed in the metrics", metrics.processed(), report.processed());
        return metrics;
    }

    private Thread daemon(Runnable task, String name) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, error) -> violations.add(name + " threw " + describe(error)));
        return thread;
    }

    private void onError(Frame frame, Throwable error) {
        ledger.failed(frame);
        if (!(error instanceof FaultyHandler.PlannedException
                || error instanceof FaultyHandler.PlannedError
                || error instanceof InterruptedException
                || error instanceof OutcomeUnknownException)) {
            violations.add("the handler threw " + describe(error));
        }
        SplittableRandom own = new SplittableRandom(seeds.incrementAndGet());
        if (own.nextInt(8) == 0 && frame.task().isEmpty()) {
            FaultyHandler.stallOn(frame, own, violations);
        }
    }

    private static String describe(Throwable error) {
        return error + " at " + Arrays.toString(error.getStackTrace());
    }

    /** Interrupts producers and polls the metrics, until it is time for the ending. */
    private void harass(WorkerPool pool, List<Thread> feeders) throws InterruptedException {
        long enough = scenario.ending() == Scenario.Ending.AFTER_PRODUCERS
                ? Long.MAX_VALUE
                : random.nextLong((long) scenario.frames() * scenario.producers());
        long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
        PoolMetrics last = pool.metrics();
        while (last.submitted() < enough && feeders.stream().anyMatch(Thread::isAlive)) {
            if (System.nanoTime() - giveUpAt > 0) {
                violations.add("the producers hang: " + last);
                feeders.forEach(this::reportIfAlive);
                workers.forEach(this::reportIfAlive);
                return;
            }
            Thread.sleep(2);
            feeders.get(random.nextInt(feeders.size())).interrupt();
            if (pool.awaitHandled(Duration.ofMillis(random.nextInt(3)))) {
                PoolMetrics after = pool.metrics();
                if (after.processed() + after.errors() < last.submitted()) {
                    violations.add("awaitHandled returned early, between " + last + " and " + after);
                }
            }
            PoolMetrics now = pool.metrics();
            if (now.submitted() < last.submitted()
                    || now.processed() < last.processed()
                    || now.errors() < last.errors()) {
                violations.add("a counter fell from " + last + " to " + now);
            }
            last = now;
        }
    }

    private ShutdownReport end(WorkerPool pool) {
        return switch (scenario.ending()) {
            case NO_TIME -> pool.shutdown(Duration.ZERO);
            case HALT -> pool.halt(Duration.ofMillis(random.nextInt(10)));
            case AFTER_PRODUCERS, DRAIN -> {
                ShutdownReport report = pool.shutdown(PATIENCE);
                if (report.duration().compareTo(PATIENCE) >= 0
                        || report.shards().stream()
                                .anyMatch(shard ->
                                        !shard.isClean() && shard.failure().isEmpty())) {
                    violations.add("a shard did not drain: " + report);
                }
                yield report;
            }
        };
    }

    private void join(Iterable<Thread> threads) throws InterruptedException {
        long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
        for (Thread thread : threads) {
            TimeUnit.NANOSECONDS.timedJoin(thread, giveUpAt - System.nanoTime());
            reportIfAlive(thread);
        }
    }

    private void reportIfAlive(Thread thread) {
        if (thread.isAlive()) {
            violations.add(thread.getName() + " is still at " + Arrays.toString(thread.getStackTrace()));
        }
    }
}
