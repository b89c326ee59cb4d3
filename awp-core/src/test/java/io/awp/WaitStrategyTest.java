package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.awp.testing.Await;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class WaitStrategyTest {
    private final Recorder recorder = new Recorder();

    static Stream<Named<WaitStrategy>> strategies() {
        return Stream.of(
                named("parking", WaitStrategy.parking()),
                named("yielding", WaitStrategy.yielding()),
                named("busySpin", WaitStrategy.busySpin()),
                named("idling", WaitStrategy.idling(BackoffIdleStrategy::new)));
    }

    @ParameterizedTest
    @MethodSource("strategies")
    void everyStrategyDeliversRetiresAndStops(WaitStrategy strategy) {
        try (WorkerPool pool = tiny(recorder).waitStrategy(strategy).start()) {
            submitIds(pool, anyKey(pool), 1_000);
            recorder.awaitCount(1_000);
            pool.retire(anyKey(pool));
            Await.until("the id is free", () -> pool.metrics().keyCount() == 0);
        }
        Ids.assertInOrder(recorder.ids(), 1_000);
        assertThat(worker().isAlive()).isFalse();
    }

    @Test
    void anIdleWorkerParksWithoutATimerByDefault() {
        try (WorkerPool pool = tiny(recorder).start()) {
            submitIds(pool, anyKey(pool), 1);
            recorder.awaitCount(1);
            awaitUntimedPark();
        }
    }

    @Test
    void eachWorkerIdlesWithAnAgronaStrategyOfItsOwn() {
        Map<IdleStrategy, Thread> users = new ConcurrentHashMap<>();
        var made = new AtomicInteger();
        Supplier<IdleStrategy> strategies = () -> {
            made.incrementAndGet();
            return new IdleStrategy() {
                @Override
                public void idle(int workCount) {
                    if (workCount == 0) {
                        idle();
                    }
                }

                @Override
                public void idle() {
                    users.put(this, Thread.currentThread());
                    LockSupport.parkNanos(100_000);
                }

                @Override
                public void reset() {}
            };
        };
        try (WorkerPool pool = tiny(recorder)
                .workers(3)
                .waitStrategy(WaitStrategy.idling(strategies))
                .start()) {
            Await.until("all workers idle", () -> users.size() == 3);
        }
        assertThat(made).hasValue(3);
        assertThat(users.values()).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"SPSC,1", "MPSC,1", "SPMC,2", "MPMC,2"})
    void aLoneFrameNeverWaitsForALaterOne(RingMode mode, int workers) {
        var random = new Random(7);
        var handled = new AtomicInteger();
        try (WorkerPool pool = tiny(frame -> handled.incrementAndGet())
                .ringMode(mode)
                .workers(workers)
                .workersPerShard(workers)
                .start()) {
            Key key = anyKey(pool);
            byte[] payload = Payloads.of(0);
            for (int i = 1; i <= 5_000; i++) {
                int sent = i;
                pool.submit(key, payload);
                Await.until("a lone frame is handled", () -> handled.get() == sent);
                // Gaps of every scale up to 260 microseconds, so that some meet the worker as it parks.
                long gap = random.nextInt(1 << (10 + random.nextInt(9)));
                for (long start = System.nanoTime(); System.nanoTime() - start < gap; ) {
                    Thread.onSpinWait();
                }
            }
        }
    }

    @Test
    void anInterruptFlagLeftSetNeitherStopsTheWorkerNorMakesItSpin() {
        FrameHandler careless = frame -> {
            Thread.currentThread().interrupt();
            recorder.onFrame(frame);
        };
        try (WorkerPool pool = tiny(careless).start()) {
            for (int id = 0; id < 3; id++) {
                pool.submit(anyKey(pool), Payloads.of(id));
                recorder.awaitCount(id + 1);
                // A park returns at once while the flag is set.
                Await.until("the flag is cleared", () -> !worker().isInterrupted());
                awaitUntimedPark();
            }
        }
        Ids.assertInOrder(recorder.ids(), 3);
    }

    private Thread worker() {
        return recorder.deliveries().get(0).thread();
    }

    private void awaitUntimedPark() {
        Await.until("the worker parks without a timer", () -> worker().getState() == Thread.State.WAITING);
    }
}
