package io.awp.stress;

import io.awp.Frame;
import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.PoolMetrics;
import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import io.awp.stress.IsolationLedger.Entry;
import io.awp.stress.IsolationLedger.Lane;
import io.awp.stress.IsolationLedger.Task;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** One pool's life under one {@link Isolation}. */
final class IsolationRound {
    private final Isolation isolation;
    private final Violations violations;
    private final IsolationLedger ledger;
    private final SplittableRandom random;
    private final AtomicLong seeds;
    private final ThreadSet workers;
    private final ThreadSet feeders;

    IsolationRound(Isolation isolation, Violations violations) {
        this.isolation = isolation;
        this.violations = violations;
        this.ledger = new IsolationLedger(isolation, violations);
        this.random = new SplittableRandom(~isolation.seed());
        this.seeds = new AtomicLong(random.nextLong());
        this.workers = new ThreadSet("worker", violations);
        this.feeders = new ThreadSet("feeder", violations);
    }

    /** Runs and audits the round, and returns the pool's last metrics. Each of their restarts isolated a call. */
    PoolMetrics run() throws InterruptedException {
        WorkerPool pool = isolation
                .builder()
                .handlerPerKey(
                        context -> new StatefulHandler(isolation, context, seeds.incrementAndGet(), ledger, violations))
                .errorHandler(this::onError)
                .listener(this::onEvent)
                .threadFactory(workers)
                .start();
        if (isolation.restartBudget() > 0) {
            expectAStuckKeyToBePassed(pool);
        }
        List<IsolationFeeder> producers = IntStream.range(0, isolation.producers())
                .mapToObj(index -> new IsolationFeeder(isolation, index, pool, ledger, random.split()))
                .toList();
        producers.forEach(feeders::start);
        if (isolation.ending() == Scenario.Ending.AFTER_PRODUCERS) {
            harassUntil(pool, "the producers hang", () -> !feeders.isRunning());
            harassUntil(
                    pool,
                    "a frame, a timer or a retirement never came",
                    () -> pool.awaitHandled(Duration.ofMillis(1))
                            && ledger.restlessKeys().isEmpty());
        } else {
            int enough = random.nextInt(isolation.steps());
            harassUntil(pool, "the producers hang", () -> producers.get(0).steps() >= enough || !feeders.isRunning());
        }
        ShutdownReport report = Round.end(pool, isolation.ending(), random, violations);
        feeders.join();
        workers.join();
        PoolMetrics metrics = pool.metrics();
        ledger.audit(report, metrics);
        return metrics;
    }

    /** The planned stalls end by themselves, so a pool that only waited would pass them. This one needs another key's call. */
    private void expectAStuckKeyToBePassed(WorkerPool pool) {
        Key stuck = pool.key(Gateway.ORDERED_FEED, "S0");
        Key neighbour = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> pool.key(Gateway.ORDERED_FEED, "S" + number))
                .filter(key -> key.shard() == stuck.shard())
                .findFirst()
                .orElseThrow();
        CountDownLatch passed = new CountDownLatch(1);
        sendUrgently(pool, stuck, () -> Waits.uninterruptibly(passed));
        sendUrgently(pool, neighbour, passed::countDown);
        if (!Waits.uninterruptibly(passed)) {
            violations.add("a stuck call of " + stuck + " held up " + neighbour + ": " + pool.dump());
        }
    }

    private void sendUrgently(WorkerPool pool, Key key, Runnable body) {
        Task task = ledger.newTask(key, IsolationLedger.HANDLERS, Lane.URGENT, body);
        pool.executor(key).executeUrgently(task);
        task.entry().accepted();
    }

    private void onError(Frame frame, Throwable error) {
        expectPlanned(error);
        Entry entry = ledger.identify(frame);
        if (entry != null) {
            KeyHistory history = ledger.history(entry.key);
            history.enter("the error handler");
            entry.failed();
            if (isolation.failsShards() && frame.task().isEmpty()) {
                history.frameFailedShard();
            }
            SplittableRandom own = new SplittableRandom(seeds.incrementAndGet());
            if (own.nextInt(8) == 0) {
                StatefulHandler.stall(own);
            }
            history.leave();
        }
    }

    private void onEvent(PoolEvent event) {
        if (event.kind() == PoolEvent.Kind.RESTART && event.cause().isPresent()) {
            violations.add("a worker ended: " + event);
        } else if (event.kind() == PoolEvent.Kind.CALLBACK_ERROR || event.kind() == PoolEvent.Kind.SHARD_FAILURE) {
            event.cause().ifPresent(this::expectPlanned);
        }
    }

    private void expectPlanned(Throwable error) {
        if (!(error instanceof FaultyHandler.PlannedException || error instanceof FaultyHandler.PlannedError)) {
            violations.threw("a call", error);
        }
    }

    /** Moves workers, reopens failed shards and waits for frames. */
    private void harassUntil(WorkerPool pool, String otherwise, BooleanSupplier done) throws InterruptedException {
        long giveUpAt = System.nanoTime() + ThreadSet.PATIENCE.toNanos();
        while (violations.list().isEmpty() && !done.getAsBoolean()) {
            if (System.nanoTime() - giveUpAt > 0) {
                violations.add(otherwise + ": " + ledger.restlessKeys() + "\n" + pool.dump());
                return;
            }
            Thread.sleep(1);
            pool.moveWorker(random.nextInt(isolation.workers()), random.nextInt(isolation.threads()));
            for (int shard = 0; shard < isolation.workers(); shard++) {
                boolean skipping = random.nextInt(100) < isolation.skipPercent();
                if (skipping ? pool.skip(shard) : pool.retry(shard)) {
                    ledger.reopened(shard, skipping);
                }
            }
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
