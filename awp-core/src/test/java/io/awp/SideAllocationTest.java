package io.awp;

import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Allocations;
import io.awp.testing.Payloads;
import io.awp.testing.Workers;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Conflated frames and urgent tasks make no garbage. */
class SideAllocationTest {
    private static final int STEPS = 500;

    private final AtomicLong calls = new AtomicLong();
    private final AtomicLong sum = new AtomicLong();
    private final Runnable task = calls::incrementAndGet;
    private final byte[] payload = Payloads.of(0);

    @Test
    void neitherTheCallerNorTheWorkerAllocates() {
        try (WorkerPool pool = tiny(frame -> {})
                        .conflatedFeeds(256, "quotes")
                        .timestamps(true)
                        .start();
                Producer producer = pool.newProducer()) {
            Key key = pool.key("quotes", "A");
            Thread worker = Workers.threadOf(pool, 0);
            Runnable round = () -> {
                long target = calls.get() + STEPS;
                for (int i = 0; i < STEPS; i++) {
                    pool.submit(key, payload);
                    producer.claim(key, 8).putLong(0, i).commit();
                    pool.executor(key).executeUrgently(task);
                }
                while (calls.get() < target) {
                    Thread.yield();
                }
            };
            assertThat(Allocations.leastBytes(Thread.currentThread(), round)).isZero();
            assertThat(Allocations.leastBytes(worker, round)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"getLong", "asDirectBuffer", "crc32c"})
    void readingFramesThatLieInManySlabsAllocatesNothing(String way) {
        FrameHandler handler = frame -> {
            calls.incrementAndGet();
            sum.addAndGet(
                    switch (way) {
                        case "getLong" -> frame.getLong(0);
                        case "asDirectBuffer" -> frame.asDirectBuffer().getLong(0);
                        default -> frame.crc32c();
                    });
        };
        try (ThreadlessPool pool = tiny(handler).conflatedFeeds(4_096, "quotes").startThreadless()) {
            List<Key> keys = IntStream.range(0, STEPS)
                    .mapToObj(i -> pool.key("quotes", "S" + i))
                    .toList();
            Runnable round = () -> {
                for (int i = 0; i < STEPS; i++) {
                    pool.submit(keys.get(i), payload);
                }
                pool.drain();
            };
            assertThat(Allocations.leastBytes(Thread.currentThread(), round)).isZero();
            assertThat(calls.get()).isGreaterThanOrEqualTo(STEPS);
        }
    }
}
