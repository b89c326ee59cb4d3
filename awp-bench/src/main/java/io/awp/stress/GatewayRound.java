package io.awp.stress;

import io.awp.Frame;
import io.awp.KeyContext;
import io.awp.PoolEvent;
import io.awp.PoolMetrics;
import io.awp.RunningCall;
import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** One pool's life under one {@link Gateway}. */
final class GatewayRound {
    private final Gateway gateway;
    private final Violations violations;
    private final GatewayLedger ledger;
    private final SplittableRandom random;
    private final AtomicLong seeds;
    private final ThreadSet workers;
    private final ThreadSet feeders;
    private final Semaphore stallsHeard = new Semaphore(0);

    GatewayRound(Gateway gateway, Violations violations) {
        this.gateway = gateway;
        this.violations = violations;
        this.ledger = new GatewayLedger(gateway.producers(), violations);
        this.random = new SplittableRandom(~gateway.seed());
        this.seeds = new AtomicLong(random.nextLong());
        this.workers = new ThreadSet("worker", violations);
        this.feeders = new ThreadSet("feeder", violations);
    }

    /** Runs and audits the round, and returns the pool's last metrics. */
    PoolMetrics run() throws InterruptedException {
        WorkerPool pool = gateway.builder()
                .handlerPerKey(
                        context -> new TimedHandler(gateway, context, seeds.incrementAndGet(), ledger, violations))
                .errorHandler(this::onError)
                .listener(this::onEvent)
                .threadFactory(workers)
                .start();
        List<GatewayFeeder> producers = IntStream.range(0, gateway.producers())
                .mapToObj(index -> new GatewayFeeder(gateway, index, pool, ledger, random.split()))
                .toList();
        producers.forEach(feeders::start);
        harass(pool, producers.get(0));
        ShutdownReport report = Round.end(pool, gateway.ending(), random, violations);
        feeders.join();
        workers.join();
        PoolMetrics metrics = pool.metrics();
        boolean allStallsAreKnown = stallsHeard.tryAcquire(Math.toIntExact(metrics.stalls()), 1, TimeUnit.SECONDS);
        ledger.audit(report, metrics, allStallsAreKnown);
        return metrics;
    }

    private void onError(Frame frame, Throwable error) {
        ledger.mark(frame, GatewayLedger.Step.FAILED);
        FaultyHandler.expectPlanned(error, violations);
    }

    /** On a crowded machine any call may be abandoned, so a key's stalls are taken from the events and not from the plan. */
    private void onEvent(PoolEvent event) {
        if (event.kind() == PoolEvent.Kind.STALL) {
            event.call()
                    .flatMap(RunningCall::key)
                    .map(ledger::book)
                    .ifPresent(book -> book.cause(KeyContext.StartReason.AFTER_STALL));
            stallsHeard.release();
        } else if (event.kind() == PoolEvent.Kind.CALLBACK_ERROR) {
            event.cause().ifPresent(error -> FaultyHandler.expectPlanned(error, violations));
        }
    }

    /** Moves workers and waits for frames, until it is time for the ending. */
    private void harass(WorkerPool pool, GatewayFeeder first) throws InterruptedException {
        int enough = gateway.ending() == Scenario.Ending.AFTER_PRODUCERS
                ? Integer.MAX_VALUE
                : random.nextInt(gateway.steps());
        long giveUpAt = System.nanoTime() + ThreadSet.PATIENCE.toNanos();
        while (first.steps() < enough && feeders.isRunning()) {
            if (System.nanoTime() - giveUpAt > 0) {
                violations.add("the producers hang: " + pool.dump());
                return;
            }
            Thread.sleep(1);
            pool.moveWorker(random.nextInt(gateway.workers()), random.nextInt(gateway.threads()));
            long submitted = pool.metrics().submitted();
            if (pool.awaitHandled(Duration.ofMillis(random.nextInt(2)))) {
                PoolMetrics after = pool.metrics();
                if (after.processed() + after.errors() < submitted) {
                    violations.add("awaitHandled returned before " + submitted + " frames were finished: " + after);
                }
            }
        }
    }
}
