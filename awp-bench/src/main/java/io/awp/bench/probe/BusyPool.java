package io.awp.bench.probe;

import io.awp.Key;
import io.awp.PoolMetrics;
import io.awp.WorkerPool;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A pool with a pinned, parking thread on each of some CPUs, whose handlers spend a fixed time on each frame. */
final class BusyPool implements AutoCloseable {
    static final long FRAME_NANOS = 20_000;

    private final List<Sink> sinks;
    private final WorkerPool pool;
    private final List<Key> keys;
    private final long[] sent;
    private final byte[] payload = new byte[Long.BYTES];

    BusyPool(int workers, List<Integer> cpus, boolean balancing) {
        List<Sink> sinks = Stream.generate(Sink::new).limit(workers).toList();
        this.sinks = sinks;
        this.sent = new long[workers];
        this.pool = WorkerPool.builder()
                .workers(workers)
                .threads(cpus.size())
                .balancing(balancing)
                .pinTo(cpus.stream().mapToInt(Integer::intValue).toArray())
                .handlerFactory(worker -> {
                    Sink sink = sinks.get(worker.index());
                    return frame -> {
                        work();
                        sink.accept(0, frame.getLong(0));
                    };
                })
                .start();
        this.keys = IntStream.range(0, workers).mapToObj(pool::keyForShard).toList();
    }

    private static void work() {
        long until = System.nanoTime() + FRAME_NANOS;
        while (System.nanoTime() - until < 0) {
            Thread.onSpinWait();
        }
    }

    /** Sends a worker frames until it has been sent {@code total}. */
    void sendUpTo(int worker, long total) {
        while (sent[worker] < total) {
            Words.put(payload, 0, ++sent[worker]);
            pool.submit(keys.get(worker), payload);
        }
    }

    long handled(int worker) {
        return sinks.get(worker).count();
    }

    PoolMetrics metrics() {
        return pool.metrics();
    }

    /** Drains the pool, and checks each worker's count and checksum. */
    @Override
    public void close() {
        pool.shutdown(Duration.ofSeconds(30));
        for (int worker = 0; worker < sent.length; worker++) {
            long count = handled(worker);
            long checksum = sinks.get(worker).checksum();
            long expected = sent[worker] * (sent[worker] + 1) / 2;
            if (count != sent[worker] || checksum != expected) {
                throw new IllegalStateException("worker " + worker + " read " + count + " frames with a checksum of "
                        + checksum + ", not " + sent[worker] + " with " + expected);
            }
        }
    }
}
