package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.awp.testing.Allocations;
import io.awp.testing.Await;
import io.awp.testing.Payloads;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Latencies, the handler budget and hot keys. */
class TimingTest {
    private static final Duration PAUSE = Duration.ofMillis(20);

    /** A length of -1 gives each key a length of its own, and -2 gives random lengths. */
    @ParameterizedTest
    @ValueSource(ints = {16, 100, 176, 240, 496, 1_000, -1, -2})
    void theSampleFavoursNoKeyAndNoSize(int length) {
        int frames = 512 * 800;
        byte[] bytes = Payloads.of(1, LARGEST);
        var random = new Random(1);
        try (ThreadlessPool pool = tiny(frame -> {}).ringBytes(1 << 16).startThreadless()) {
            List<Key> keys = keys(pool, 8);
            long began = System.nanoTime();
            for (int i = 0; i < frames; i++) {
                int size = length == -1 ? 16 + 130 * (i % 8) : length == -2 ? random.nextInt(LARGEST) : length;
                pool.submit(keys.get(i % 8), bytes, 0, size);
                if (i % 50 == 0) {
                    pool.drain();
                }
            }
            pool.drain();
            PoolMetrics metrics = pool.metrics();
            assertThat(metrics.handlerTime().count())
                    .isBetween(720L, 880L)
                    .isEqualTo(metrics.queueDelay().count());
            assertThat(metrics.queueDelay().max()).isLessThan(Duration.ofNanos(System.nanoTime() - began));
            assertThat(metrics.shards().get(0).hotKeys())
                    .hasSize(8)
                    .allSatisfy(hot -> assertThat(hot.share()).isCloseTo(0.125, within(0.04)));
        }
    }

    @Test
    void offMeasuresNothingButKeepsTheBudget() {
        try (ThreadlessPool pool = tiny(frame -> Stalls.letPass(Duration.ofNanos(2_000)))
                .timing(Timing.OFF)
                .handlerBudget(Duration.ofNanos(1_000))
                .startThreadless()) {
            send(pool, anyKey(pool), 600);
            PoolMetrics metrics = pool.metrics();
            for (Latencies times : List.of(metrics.queueDelay(), metrics.handlerTime())) {
                assertThat(times.count()).isZero();
                assertThat(List.of(times.max(), times.mean(), times.percentile(99)))
                        .containsOnly(Duration.ZERO);
            }
            assertThat(metrics.shards().get(0).hotKeys()).isEmpty();
            assertThat(metrics.budgetViolations()).isEqualTo(600);
        }
    }

    @Test
    void everyFrameTellsWaitingFromHandling() {
        try (ThreadlessPool pool = tiny(frame -> Stalls.letPass(frame.getLong(0) == 9 ? PAUSE : Duration.ZERO))
                        .timing(Timing.EVERY_FRAME)
                        .handlerBudget(PAUSE.dividedBy(2))
                        .workers(2)
                        .startThreadless();
                Producer producer = pool.newProducer()) {
            Key key = pool.keyForShard(0);
            submitIds(pool, key, 9);
            producer.claim(key, 64).abort();
            Payloads.write(producer.claim(key, 64), 9).commit();
            Stalls.letPass(PAUSE.multipliedBy(2));
            pool.drain();
            WorkerMetrics worker = pool.metrics().workers().get(0);
            assertThat(worker.queueDelay().count()).isEqualTo(10);
            assertThat(worker.queueDelay().percentile(1)).isBetween(PAUSE.multipliedBy(2), PATIENCE);
            assertThat(worker.handlerTime().percentile(50)).isLessThan(PAUSE);
            assertThat(worker.handlerTime().max()).isBetween(PAUSE, PATIENCE);
            assertThat(worker.budgetViolations()).isBetween(1L, 4L);
            assertThat(pool.metrics().workers().get(1).handlerTime().count()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void everyFrameAndTaskIsTimedAndNoneBreaksAWideBudget(RingMode mode) {
        FrameHandler failsSome = frame -> {
            if (frame.getLong(0) % 100 == 0) {
                throw new IOException();
            }
        };
        try (WorkerPool pool = tiny(failsSome)
                .ringMode(mode)
                .errorHandler((frame, error) -> {})
                .timing(Timing.EVERY_FRAME)
                .handlerBudget(PATIENCE)
                .start()) {
            submitIds(pool, anyKey(pool), 1_000);
            pool.executor(anyKey(pool)).execute(() -> {});
            pool.close();
            assertThat(pool.metrics().handlerTime().count()).isEqualTo(1_001);
            assertThat(pool.metrics().queueDelay().max()).isLessThan(PATIENCE);
            assertThat(pool.metrics().budgetViolations()).isZero();
        }
    }

    @Test
    void timingCarriesOnInTheRingOfARestart() {
        var snag = new Snag(frame -> {}, 3);
        long began = System.nanoTime();
        try (WorkerPool pool = Stalls.watched(snag, event -> {})
                        .errorHandler((frame, error) -> {})
                        .timing(Timing.EVERY_FRAME)
                        .start();
                snag) {
            submitIds(pool, anyKey(pool), 500);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(pool.dump()).contains("abandoned worker 0", "Snag.hold");
            snag.release();
            pool.close();
            PoolMetrics metrics = pool.metrics();
            assertThat(metrics.restarts()).isOne();
            assertThat(metrics.handlerTime().count())
                    .as("all but the abandoned call")
                    .isEqualTo(499);
            assertThat(metrics.queueDelay().max())
                    .isBetween(
                            Stalls.THRESHOLD.dividedBy(2),
                            Duration.ofNanos(System.nanoTime() - began).multipliedBy(2));
        }
    }

    @Test
    void aHotKeyStandsOutOfManyAndFadesWhenItGoesQuiet() {
        try (ThreadlessPool pool = tiny(frame -> {}).timing(Timing.EVERY_FRAME).startThreadless()) {
            Key hot = anyKey(pool);
            for (Key cold : keys(pool, 5_000)) {
                send(pool, hot, 3);
                send(pool, cold, 1);
            }
            List<HotKey> before = pool.metrics().shards().get(0).hotKeys();
            assertThat(before).hasSizeBetween(1, 8);
            assertThat(before.get(0).key()).isSameAs(hot);
            assertThat(before.get(0).share()).isCloseTo(0.75, within(0.02));

            Key next = pool.key("trades", "ETHUSDT");
            send(pool, next, 30_000);
            assertThat(pool.metrics().shards().get(0).hotKeys()).singleElement().satisfies(only -> {
                assertThat(only.key()).isSameAs(next);
                assertThat(only.share()).isBetween(0.98, 1.0);
            });
        }
    }

    @Test
    void latenciesRefuseBadArguments() {
        try (ThreadlessPool pool = tiny(frame -> {}).timing(Timing.EVERY_FRAME).startThreadless()) {
            Latencies earlier = pool.metrics().handlerTime();
            send(pool, anyKey(pool), 1);
            Latencies later = pool.metrics().handlerTime();
            assertThat(later.since(later).max()).isZero();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> earlier.since(later))
                    .withMessageContaining("earlier");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> later.percentile(101))
                    .withMessageContaining("101");
        }
    }

    @Test
    void timingEveryFrameAgainstABudgetAllocatesNothing() {
        var worker = new AtomicReference<Thread>();
        byte[] payload = Payloads.of(1);
        try (WorkerPool pool = tiny(frame -> worker.set(Thread.currentThread()))
                .timing(Timing.EVERY_FRAME)
                .handlerBudget(Duration.ofNanos(1))
                .start()) {
            List<Key> keys = keys(pool, 100);
            submitIds(pool, anyKey(pool), 1);
            Await.until("the first call", () -> worker.get() != null);
            long least = Long.MAX_VALUE;
            for (int round = 0; round < 40 && least > 0; round++) {
                long timed = pool.metrics().handlerTime().count();
                long before = Allocations.bytesOf(worker.get()) + Allocations.bytesOf(Thread.currentThread());
                for (int i = 0; i < 5_000; i++) {
                    pool.submit(keys.get(i % keys.size()), payload);
                }
                long after = Allocations.bytesOf(Thread.currentThread()) + Allocations.bytesOf(worker.get());
                least = Math.min(least, after - before);
                assertThat(pool.metrics().handlerTime().count()).isGreaterThan(timed + 4_000);
            }
            assertThat(least).as("bytes allocated in the cleanest round").isZero();
        }
    }

    private static List<Key> keys(WorkerPool pool, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> pool.key("trades", "S" + i))
                .toList();
    }

    private static void send(ThreadlessPool pool, Key key, int frames) {
        for (int id = 0; id < frames; id++) {
            pool.submit(key, Payloads.of(id, Payloads.SMALL));
            pool.drain();
        }
    }
}
