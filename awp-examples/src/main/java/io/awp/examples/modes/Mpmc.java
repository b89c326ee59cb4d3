package io.awp.examples.modes;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.WorkerPool;
import java.util.concurrent.atomic.LongAdder;

/** Several threads and several workers share one ring, as a work queue. Each job is handled once, in no fixed order. */
public final class Mpmc {
    private static final int WORKERS = 3;
    private static final int JOBS_EACH = 50_000;

    private Mpmc() {}

    public static void main(String[] args) throws InterruptedException {
        LongAdder sum = new LongAdder(); // The workers share the key, so its state must be thread-safe.
        WorkerPool pool = WorkerPool.builder()
                .ringMode(RingMode.MPMC)
                .workers(WORKERS)
                .workersPerShard(WORKERS)
                .handler(frame -> sum.add(frame.getLong(0)))
                .start();
        try (pool) {
            Thread other = new Thread(() -> send(pool, JOBS_EACH + 1));
            other.start();
            send(pool, 1);
            other.join();
        }
        System.out.println(
                "2 producers, " + WORKERS + " workers: " + pool.metrics().processed() + " jobs, sum " + sum);
        pool.metrics()
                .workers()
                .forEach(worker -> System.out.println("worker " + worker.index() + " took " + worker.processed()));
    }

    private static void send(WorkerPool pool, long firstJob) {
        Key jobs = pool.keyForShard(0);
        try (Producer producer = pool.newProducer()) {
            for (long job = firstJob; job < firstJob + JOBS_EACH; job++) {
                try (Claim claim = producer.claim(jobs, Long.BYTES)) {
                    claim.putLong(0, job).commit();
                }
            }
        }
    }
}
