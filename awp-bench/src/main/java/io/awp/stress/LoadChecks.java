package io.awp.stress;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** The promises that are a rate or a share of a CPU, and so have no place in a unit test. */
final class LoadChecks {
    private static final double IDLE_SHARE = 0.01;
    private static final double CROWD_RATE = 0.7;
    private static final int CROWD = 64;
    private static final long HANDLER_NANOS = 100_000;
    private static final int TURNS = 5;
    private static final byte[] PAYLOAD = new byte[32];

    private final PrintWriter out;
    private final Violations violations;

    LoadChecks(PrintWriter out, Violations violations) {
        this.out = out;
        this.violations = violations;
    }

    void run() throws InterruptedException {
        idleWorkers();
        idleWorkersOnFewThreads();
        workerBehindAnOpenClaim();
        parkedProducers();
        crowdedRing();
    }

    private void idleWorkers() throws InterruptedException {
        try (WorkerPool pool = WorkerPool.builder()
                .workers(32)
                .ringBytes(4096)
                .handler(frame -> Thread.currentThread().interrupt())
                .start()) {
            for (int shard = 0; shard < pool.shardCount(); shard++) {
                pool.submit(pool.keyForShard(shard), PAYLOAD);
            }
            expectIdle("32 idle workers whose handlers left an interrupt behind", threadsOf(pool), 1_000);
        }
    }

    private void idleWorkersOnFewThreads() throws InterruptedException {
        try (WorkerPool pool = WorkerPool.builder()
                .workers(64)
                .threads(4)
                .waitStrategy(WaitStrategy.parking())
                .ringBytes(4096)
                .handler(frame -> {})
                .start()) {
            pool.submitToAll(PAYLOAD);
            expectIdle("64 idle workers on 4 parking threads", threadsOf(pool), 1_000);
        }
    }

    private void workerBehindAnOpenClaim() throws InterruptedException {
        try (WorkerPool pool =
                        WorkerPool.builder().workers(1).handler(frame -> {}).start();
                Producer producer = pool.newProducer();
                Claim claim = producer.claim(pool.keyForShard(0), 0)) {
            pool.submit(pool.keyForShard(0), PAYLOAD);
            expectIdle("a worker behind a claim that is open for 2 s", threadsOf(pool), 2_000);
            claim.commit();
        }
    }

    private void parkedProducers() throws InterruptedException {
        CountDownLatch resume = new CountDownLatch(1);
        try (WorkerPool pool = WorkerPool.builder()
                .workers(1)
                .ringBytes(4096)
                .handler(frame -> resume.await())
                .start()) {
            expectIdle(CROWD + " producers on a full ring", flood(pool, CROWD), 500);
            resume.countDown();
        }
    }

    private void crowdedRing() throws InterruptedException {
        double[] ratios = new double[TURNS];
        for (int turn = 0; turn < TURNS; turn++) {
            ratios[turn] = rate(CROWD) / rate(1);
        }
        Arrays.sort(ratios);
        double median = ratios[TURNS / 2];
        report(
                median >= CROWD_RATE,
                String.format(
                        "%d producers and a 100 us handler: %.0f%% of one producer's rate (at least %.0f%%)",
                        CROWD, 100 * median, 100 * CROWD_RATE));
    }

    private static double rate(int producers) throws InterruptedException {
        try (WorkerPool pool = WorkerPool.builder()
                .workers(1)
                .ringBytes(4096)
                .handler(frame -> {
                    long began = System.nanoTime();
                    while (System.nanoTime() - began < HANDLER_NANOS) {
                        Thread.onSpinWait();
                    }
                })
                .start()) {
            flood(pool, producers);
            Thread.sleep(50);
            long before = pool.metrics().processed();
            long began = System.nanoTime();
            Thread.sleep(200);
            return (double) (pool.metrics().processed() - before) / (System.nanoTime() - began);
        }
    }

    /** Starts threads that submit until the pool closes. */
    private static List<Thread> flood(WorkerPool pool, int producers) {
        Key key = pool.keyForShard(0);
        Runnable flood = () -> {
            try {
                while (true) {
                    pool.submit(key, PAYLOAD);
                }
            } catch (RejectedException closed) {
                // The check is over.
            }
        };
        List<Thread> threads = Stream.generate(() -> new Thread(flood, "stress-flood"))
                .limit(producers)
                .toList();
        threads.forEach(Thread::start);
        return threads;
    }

    private static List<Thread> threadsOf(WorkerPool pool) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(pool.name() + "-"))
                .toList();
    }

    private void expectIdle(String who, List<Thread> threads, long millis) throws InterruptedException {
        Thread.sleep(200);
        long before = cpuNanos(threads);
        long began = System.nanoTime();
        Thread.sleep(millis);
        double share = (double) (cpuNanos(threads) - before) / (System.nanoTime() - began);
        report(
                !threads.isEmpty() && share < IDLE_SHARE,
                String.format("%s: %.2f%% of a core (under %.0f%%)", who, 100 * share, 100 * IDLE_SHARE));
    }

    private static long cpuNanos(List<Thread> threads) {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        return threads.stream()
                .mapToLong(thread -> bean.getThreadCpuTime(thread.getId()))
                .sum();
    }

    private void report(boolean holds, String finding) {
        out.println(finding);
        if (!holds) {
            violations.add(finding);
        }
    }
}
