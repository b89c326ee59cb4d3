package io.awp.bench.micro;

import io.awp.Key;
import io.awp.Producer;
import io.awp.Router;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import io.awp.bench.work.Workload;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The producer's calls, over 2,000 keys, into a pool with one busy-spinning worker. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class PoolBench {
    private static final int KEYS = 2_000;

    private final String[] symbols =
            IntStream.range(0, KEYS).mapToObj(Workload::symbol).toArray(String[]::new);
    private final byte[] payload = new byte[64];
    private WorkerPool pool;
    private Producer producer;
    private Key[] keys;
    private int index;

    @Setup
    public void start() {
        pool = WorkerPool.builder()
                .workers(1)
                .waitStrategy(WaitStrategy.busySpin())
                .handler(frame -> {})
                .start();
        producer = pool.newProducer();
        keys = Arrays.stream(symbols)
                .map(symbol -> pool.key(Workload.FEED, symbol))
                .toArray(Key[]::new);
    }

    @TearDown
    public void stop() {
        pool.close();
    }

    private int next() {
        index = index + 1 == KEYS ? 0 : index + 1;
        return index;
    }

    /** The standard router is FNV-1a and a remainder. It runs once for each new key. */
    @Benchmark
    public int hash() {
        return Router.standard().route(Workload.FEED, symbols[next()], 32);
    }

    @Benchmark
    public Key keyLookUp() {
        return pool.key(Workload.FEED, symbols[next()]);
    }

    @Benchmark
    public void submitByLabels() {
        pool.submit(Workload.FEED, symbols[next()], payload);
    }

    @Benchmark
    public void submitByKey() {
        pool.submit(keys[next()], payload);
    }

    @Benchmark
    public void claim() {
        producer.claim(keys[next()], payload.length).putLong(0, index).commit();
    }
}
