package io.awp.stress;

import io.awp.KeyContext;
import io.awp.PoolMetrics;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.ShutdownReport;
import io.awp.StallPolicy;
import io.awp.WorkerMetrics;
import io.awp.WorkerPool;
import io.awp.stress.Graph.Hop;
import io.awp.stress.GraphNode.Letter;
import io.awp.stress.GraphNode.Sender;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** One pool's life under one {@link Graph}. */
final class GraphRound {
    private static final long REFUSED_NAP_NANOS = 200_000;

    private final Graph graph;
    private final Violations violations;
    private final GraphLedger ledger;
    private final SplittableRandom random;
    private final AtomicLong seeds;
    private final List<Sender> workerSenders;
    private final AtomicInteger acceptedHops = new AtomicInteger();
    private final ThreadSet workers;
    private final ThreadSet feeders;

    GraphRound(Graph graph, Violations violations) {
        this.graph = graph;
        this.violations = violations;
        this.ledger = new GraphLedger(violations);
        this.random = new SplittableRandom(~graph.seed());
        this.seeds = new AtomicLong(random.nextLong());
        this.workerSenders =
                Stream.generate(this::newSender).limit(graph.workers()).toList();
        this.workers = new ThreadSet("worker", violations);
        this.feeders = new ThreadSet("feeder", violations);
    }

    /** Runs and audits the round, and returns the pool's last metrics. Each of their restarts isolated a call. */
    PoolMetrics run() throws InterruptedException {
        WorkerPool pool = graph.builder()
                .handlerPerKey(this::newNode)
                .errorHandler((frame, error) -> {
                    if (!(error instanceof FaultyHandler.PlannedException)) {
                        violations.threw("a call", error);
                    }
                })
                .threadFactory(workers)
                .start();
        for (int producer = 0; producer < graph.producers(); producer++) {
            SplittableRandom own = random.split();
            feeders.start(() -> feed(pool, own));
        }
        int enough = graph.drainsEarly() ? random.nextInt(graph.hops()) : Integer.MAX_VALUE;
        harassUntil(pool, "the producers hang", () -> acceptedHops.get() >= enough || !feeders.isRunning());
        if (!graph.drainsEarly() && random.nextBoolean()) {
            harassUntil(pool, "the graph never comes to rest", () -> awaitHandled(pool));
        }
        harassUntil(pool, "a frame that failed never comes again", ledger::endFailures);

        boolean sound = violations.list().isEmpty();
        ShutdownReport report = sound ? Round.drain(pool, violations) : pool.halt(ThreadSet.PATIENCE);
        feeders.join();
        workers.join();
        PoolMetrics metrics = pool.metrics();
        if (sound) {
            audit(report, metrics);
        }
        return metrics;
    }

    /** An isolated call runs beside its worker's other calls, so there only each handler's own emits have an order. */
    private GraphNode newNode(KeyContext context) {
        Sender sender = graph.stallPolicy() == StallPolicy.ISOLATE
                ? newSender()
                : workerSenders.get(context.worker().index());
        return new GraphNode(graph, context, sender, seeds.incrementAndGet(), ledger, violations);
    }

    private Sender newSender() {
        return new Sender(seeds.incrementAndGet(), new AtomicLong());
    }

    private void feed(WorkerPool pool, SplittableRandom own) {
        Sender sender = newSender();
        while (acceptedHops.get() < graph.hops()) {
            Hop root = graph.newRoot(own);
            List<Hop> tree = graph.tree(root);
            Letter letter = sender.letter(root, graph.maxPayload());
            ledger.expect(tree);
            try {
                pool.submit(GraphNode.key(pool, root.node()), GraphNode.LETTER, letter);
                ledger.accepted(root);
                acceptedHops.addAndGet(tree.size());
            } catch (RetiredKeyException e) {
                ledger.refused(tree);
            } catch (RejectedException e) {
                ledger.refused(tree);
                if (e.reason() == RejectedException.Reason.CLOSED) {
                    return;
                }
                LockSupport.parkNanos(REFUSED_NAP_NANOS);
            }
        }
    }

    /** Retries failed shards, moves workers, retires keys and waits for frames. */
    private void harassUntil(WorkerPool pool, String otherwise, BooleanSupplier done) throws InterruptedException {
        long giveUpAt = System.nanoTime() + ThreadSet.PATIENCE.toNanos();
        while (violations.list().isEmpty() && !done.getAsBoolean()) {
            if (System.nanoTime() - giveUpAt > 0) {
                violations.add(otherwise + ":\n" + pool.dump());
                return;
            }
            Thread.sleep(1);
            for (int shard = 0; shard < graph.workers(); shard++) {
                pool.retry(shard);
            }
            if (graph.moves()) {
                pool.moveWorker(random.nextInt(graph.workers()), random.nextInt(graph.threads()));
            }
            if (graph.retires() && random.nextInt(3) == 0) {
                retireAKey(pool);
            }
            if (random.nextInt(4) == 0) {
                awaitHandled(pool);
            }
        }
    }

    private void retireAKey(WorkerPool pool) {
        try {
            pool.retire(GraphNode.key(pool, random.nextInt(graph.edges().size())));
        } catch (RejectedException e) {
            // Its shard has failed, and awaits a retry.
        }
    }

    private boolean awaitHandled(WorkerPool pool) {
        Set<Long> roots = ledger.acceptedRoots();
        boolean handled = pool.awaitHandled(Duration.ofMillis(random.nextInt(20)));
        if (handled) {
            ledger.expectFinished(roots, "when awaitHandled returned");
        }
        return handled;
    }

    private void audit(ShutdownReport report, PoolMetrics metrics) {
        if (!report.isClean()) {
            violations.add("the drain of a graph was not clean: " + report);
        }
        ledger.expectFinished(ledger.acceptedRoots(), "after the drain");
        violations.expect("the report's count of frames", report.submitted(), acceptedHops.get());
        violations.expect("the count of finished frames", report.processed() + report.errors(), acceptedHops.get());
        violations.expect(
                "the count of emits that wait",
                metrics.workers().stream()
                        .mapToLong(WorkerMetrics::waitingEmits)
                        .sum(),
                0);
    }
}
