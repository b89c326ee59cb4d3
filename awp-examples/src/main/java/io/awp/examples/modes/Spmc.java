package io.awp.examples.modes;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.WorkerPool;
import java.util.concurrent.atomic.LongAdder;

/** One thread hands independent jobs to whichever worker is free. Each is handled once, in no fixed order. */
public final class Spmc {
    private static final int WORKERS = 3;
    private static final int JOBS = 100_000;

    private Spmc() {}

    public static void main(String[] args) {
        LongAdder sum = new LongAdder(); // The workers share the key, so its state must be thread-safe.
        WorkerPool pool = WorkerPool.builder()
                .ringMode(RingMode.SPMC)
                .workers(WORKERS)
                .workersPerShard(WORKERS)
                .handler(frame -> sum.add(frame.getLong(0)))
                .start();
        try (pool;
                Producer producer = pool.newProducer()) {
            Key jobs = pool.keyForShard(0);
            for (long job = 1; job <= JOBS; job++) {
                try (Claim claim = producer.claim(jobs, Long.BYTES)) {
                    claim.putLong(0, job).commit();
                }
            }
        }
        System.out.println(
                "1 producer, " + WORKERS + " workers: " + pool.metrics().processed() + " jobs, sum " + sum);
        pool.metrics()
                .workers()
                .forEach(worker -> System.out.println("worker " + worker.index() + " took " + worker.processed()));
    }
}
