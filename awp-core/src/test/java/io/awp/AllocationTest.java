package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Allocations;
import io.awp.testing.Await;
import io.awp.testing.Payloads;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Once keys exist, neither a producer nor a worker allocates. */
@ParameterizedClass
@CsvSource({"SPSC,1", "MPSC,1", "SPMC,2", "MPMC,2"})
class AllocationTest {
    private static final int CLEAN_ROUNDS = 3;
    private static final int MOST_ROUNDS = 40;

    private final List<Thread> workers = new CopyOnWriteArrayList<>();
    private final AtomicLong handled = new AtomicLong();
    private final AtomicLong checksum = new AtomicLong();
    private final Thread producerThread = Thread.currentThread();
    private final byte[] payload = Payloads.of(1, 64);
    private final WorkerPool pool;
    private final Key key;
    private volatile boolean holdUntilProducerParks;

    AllocationTest(RingMode mode, int workersPerShard) {
        pool = tiny(frame -> {})
                .ringMode(mode)
                .workers(workersPerShard)
                .workersPerShard(workersPerShard)
                .timestamps(true)
                .handlerFactory(worker -> newHandler())
                .start();
        key = anyKey(pool);
    }

    private FrameHandler newHandler() {
        workers.add(Thread.currentThread());
        byte[] copy = new byte[LARGEST];
        BooleanSupplier mayGoOn = () -> !holdUntilProducerParks || Await.isParked(producerThread);
        return frame -> {
            Await.until("the producer parks", mayGoOn);
            frame.getBytes(0, copy, 0, frame.length());
            checksum.addAndGet(frame.getLong(0)
                    + frame.asDirectBuffer().getInt(8)
                    + frame.key().id()
                    + frame.sequence()
                    + frame.submitNanos());
            handled.incrementAndGet();
        };
    }

    @AfterEach
    void closePool() {
        holdUntilProducerParks = false;
        pool.close();
    }

    @Test
    void submitByLabels() {
        var symbol = new StringBuilder();
        assertNoGarbage(2_000, 2, () -> {
            pool.submit("trades", "BTCUSDT", payload);
            symbol.setLength(0);
            pool.submit("trades", symbol.append("币安人生USDT"), payload);
        });
    }

    @Test
    void submitFromBuffers() {
        ByteBuffer heap = ByteBuffer.wrap(payload);
        ByteBuffer direct = ByteBuffer.allocateDirect(64);
        DirectBuffer agrona = new UnsafeBuffer(direct);
        assertNoGarbage(1_000, 3, () -> {
            pool.submit(key, heap);
            pool.submit(pool.keyForHash(-1), direct);
            pool.submit(key, agrona, 0, 64);
        });
    }

    @Test
    void claims() {
        try (Producer producer = pool.newProducer()) {
            assertNoGarbage(2_000, 1, () -> {
                producer.claim(key, 32).abort();
                try (Claim claim = producer.claim(key, 100)) {
                    claim.putBytes(0, payload, 0, 64).putLong(0, 7).flags(1);
                    claim.asDirectBuffer().putInt(8, 7);
                    claim.commit(64);
                }
            });
        }
    }

    @Test
    void blockingOnAFullRing() {
        byte[] large = new byte[LARGEST];
        holdUntilProducerParks = true;
        assertNoGarbage(30, 2, () -> {
            pool.submit(key, large);
            pool.trySubmit(key, large, PATIENCE);
        });
    }

    @Test
    void parkingBetweenFrames() {
        Thread first = workers.get(0);
        Thread last = workers.get(workers.size() - 1);
        BooleanSupplier idle = () -> Await.isParked(first) && Await.isParked(last);
        assertNoGarbage(50, 1, () -> {
            Await.until("the workers park", idle);
            pool.submit(key, payload);
        });
    }

    /**
     * Repeats a step until several rounds in a row allocate nothing. Linking, compiling and a thread's first wait
     * allocate once; garbage per frame or per wait would show in every round.
     */
    private void assertNoGarbage(int steps, int framesPerStep, Runnable step) {
        List<String> history = new ArrayList<>();
        int clean = 0;
        while (clean < CLEAN_ROUNDS) {
            assertThat(history).as("bytes allocated in each round").hasSizeLessThan(MOST_ROUNDS);
            long target = handled.get() + (long) steps * framesPerStep;
            long workersBefore = allocatedByWorkers();
            long producerBefore = Allocations.bytesOf(producerThread);
            for (int i = 0; i < steps; i++) {
                step.run();
            }
            long byProducer = Allocations.bytesOf(producerThread) - producerBefore;
            Await.until("the round is handled", () -> handled.get() == target);
            long byWorkers = allocatedByWorkers() - workersBefore;

            history.add("producer " + byProducer + ", workers " + byWorkers);
            clean = byProducer == 0 && byWorkers == 0 ? clean + 1 : 0;
        }
    }

    private long allocatedByWorkers() {
        return workers.stream().mapToLong(Allocations::bytesOf).sum();
    }
}
