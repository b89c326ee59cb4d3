package io.awp;

import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Stalls.letPass;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Agents;
import io.awp.testing.Allocations;
import io.awp.testing.Await;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads that run several workers allocate nothing, with frames or without, and nor does the supervisor that balances them. */
class SharedThreadAllocationTest {
    private static final int WORKERS = 8;
    private static final int CLEAN_ROUNDS = 3;
    private static final int MOST_ROUNDS = 40;

    private final AtomicLong handled = new AtomicLong();

    private WorkerPool.Builder builder() {
        return tiny(frame -> handled.incrementAndGet())
                .name("frugal")
                .workers(WORKERS)
                .threads(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"SPSC", "MPSC"})
    void framesForWorkersThatHaveMoved(RingMode mode) {
        byte[] payload = Payloads.of(1, 64);
        try (WorkerPool pool = builder().ringMode(mode).start()) {
            pool.moveWorker(0, 1);
            pool.moveWorker(1, 0);
            var submitted = new AtomicLong();
            BooleanSupplier allHandled = () -> handled.get() == submitted.get();
            assertNoGarbage(() -> {
                for (int i = 0; i < 4_000; i++) {
                    pool.submit(pool.keyForShard(i % WORKERS), payload);
                }
                submitted.addAndGet(4_000);
                Await.until("the round is handled", allHandled);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void idling(boolean withDuties) {
        WorkerPool.Builder builder = builder();
        if (withDuties) {
            builder.tickInterval(Duration.ofMillis(1)).agentFactory(worker -> Agents.of(() -> 0));
        }
        // A round outlasts a supervisor interval.
        Duration round = Duration.ofMillis(120);
        try (WorkerPool pool = builder.start()) {
            assertNoGarbage(() -> letPass(round));
            assertThat(pool.metrics().threads()).hasSize(2);
        }
    }

    /** Linking and compiling allocate once, so this repeats a round until several in a row are clean. */
    private static void assertNoGarbage(Runnable round) {
        List<Long> history = new ArrayList<>();
        for (int clean = 0; clean < CLEAN_ROUNDS; ) {
            assertThat(history).as("bytes allocated in each round").hasSizeLessThan(MOST_ROUNDS);
            List<Thread> threads = Pools.threadsOf("frugal");
            assertThat(threads).hasSizeGreaterThan(2);
            long byPool = -bytesOf(threads);
            long byCaller = -Allocations.bytesOf(Thread.currentThread());
            round.run();
            byCaller += Allocations.bytesOf(Thread.currentThread());
            byPool += bytesOf(threads);
            history.add(byCaller + byPool);
            clean = byCaller + byPool == 0 ? clean + 1 : 0;
        }
    }

    private static long bytesOf(List<Thread> threads) {
        return threads.stream().mapToLong(Allocations::bytesOf).sum();
    }
}
