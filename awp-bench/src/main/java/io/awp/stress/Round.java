package io.awp.stress;

import io.awp.Frame;
import io.awp.PoolMetrics;
import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** One pool's life under one {@link Scenario}. */
final class Round {
    private final Scenario scenario;
    private final Violations violations;
    private final Books books;
    private final SplittableRandom random;
    private final AtomicLong seeds;
    private final ThreadSet workers;
    private final ThreadSet feeders;
    private final ThreadSet bystanders;

    Round(Scenario scenario, Violations violations) {
        this.scenario = scenario;
        this.violations = violations;
        this.books = Books.open(scenario, violations);
        this.random = new SplittableRandom(~scenario.seed());
        this.seeds = new AtomicLong(random.nextLong());
        this.workers = new ThreadSet("worker", violations);
        this.feeders = new ThreadSet("feeder", violations);
        this.bystanders = new ThreadSet("bystander", violations);
    }

    /** Runs and audits the round, and returns the pool's last metrics. */
    PoolMetrics run() throws InterruptedException {
        WorkerPool pool = scenario.builder()
                .handlerFactory(worker -> new FaultyHandler(scenario, worker, seeds.incrementAndGet(), books))
                .errorHandler(this::onError)
                .threadFactory(workers)
                .start();
        IntStream.range(0, scenario.producers())
                .mapToObj(index -> new Feeder(scenario, index, pool, books, feeders))
                .toList()
                .forEach(feeders::start);
        Bystander bystander = new Bystander(scenario, pool, books, random.split());
        bystanders.start(bystander);
        harass(pool);
        ShutdownReport report = end(pool, scenario.ending(), random, violations);
        bystander.stop();
        bystanders.join();
        feeders.join();
        workers.join();
        audit(report);
        PoolMetrics metrics = pool.metrics();
        violations.expect("submitted in the metrics", metrics.submitted(), report.submitted());
        violations.expect("processed in the metrics", metrics.processed(), report.processed());
        violations.expect("the number of callbacks that threw", metrics.callbackErrors(), 0);
        return metrics;
    }

    private void audit(ShutdownReport report) throws InterruptedException {
        books.ledger().audit(report);
        books.calls().audit();
        books.retirements()
                .audit(shard -> scenario.ending().drains()
                        && report.shards().get(shard).failure().isEmpty());
        books.room().audit(ThreadSet.PATIENCE);
    }

    private void onError(Frame frame, Throwable error) {
        books.ledger().failed(frame);
        FaultyHandler.expectPlanned(error, violations);
        SplittableRandom own = new SplittableRandom(seeds.incrementAndGet());
        if (own.nextInt(8) == 0 && frame.task().isEmpty()) {
            FaultyHandler.stallOn(frame, own, violations);
        }
    }

    /** Interrupts producers and polls the metrics, until it is time for the ending. */
    private void harass(WorkerPool pool) throws InterruptedException {
        long enough = scenario.ending() == Scenario.Ending.AFTER_PRODUCERS
                ? Long.MAX_VALUE
                : random.nextLong((long) scenario.frames() * scenario.producers());
        long giveUpAt = System.nanoTime() + ThreadSet.PATIENCE.toNanos();
        PoolMetrics last = pool.metrics();
        while (last.submitted() < enough && feeders.isRunning()) {
            if (System.nanoTime() - giveUpAt > 0) {
                violations.add("the producers hang: " + last);
                feeders.reportLiveThreads();
                workers.reportLiveThreads();
                return;
            }
            Thread.sleep(2);
            feeders.interruptThird(random.nextInt(3));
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

    static ShutdownReport end(WorkerPool pool, Scenario.Ending ending, SplittableRandom random, Violations violations) {
        return switch (ending) {
            case NO_TIME -> pool.shutdown(Duration.ZERO);
            case HALT -> pool.halt(Duration.ofMillis(random.nextInt(10)));
            case AFTER_PRODUCERS, DRAIN -> drain(pool, violations);
        };
    }

    /** Shuts a pool down with all the time that it needs. Each shard must drain, unless it has failed. */
    static ShutdownReport drain(WorkerPool pool, Violations violations) {
        ShutdownReport report = pool.shutdown(ThreadSet.PATIENCE);
        if (report.duration().compareTo(ThreadSet.PATIENCE) >= 0
                || report.shards().stream()
                        .anyMatch(shard -> !shard.isClean() && shard.failure().isEmpty())) {
            violations.add("a shard did not drain: " + report);
        }
        if (report.isClean()
                && report.shards().stream().anyMatch(shard -> shard.failure().isPresent())) {
            violations.add("a report with a failed shard is clean: " + report);
        }
        return report;
    }
}
