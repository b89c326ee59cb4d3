package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handlers and factories that call their own pool, which they get from {@link WorkerContext#pool()}. */
class OwnPoolTest {

    @Test
    void framesThatAHandlerPassesOnAreAllHandledAfterOneWaitForEachHop() {
        Queue<byte[]> arrived = new ConcurrentLinkedQueue<>();
        WorkerPool pool = WorkerPool.builder()
                .workers(2)
                .handlerFactory(worker -> {
                    Key next = worker.pool().keyForShard(1);
                    return worker.index() == 0
                            ? frame -> worker.pool().submit(next, frame.toByteArray())
                            : frame -> arrived.add(frame.toByteArray());
                })
                .start();

        Pools.submitIds(pool, pool.keyForShard(0), 100);
        assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();

        assertThat(pool.shutdown(Await.PATIENCE).processed()).isEqualTo(200);
        for (int id = 0; id < 100; id++) {
            assertThat(arrived.remove()).isEqualTo(Payloads.of(id));
        }
    }

    @Test
    void theFirstFactoryFindsAWorkerInEverySeat() {
        Queue<Integer> seen = new ConcurrentLinkedQueue<>();
        Queue<WorkerPool> pools = new ConcurrentLinkedQueue<>();
        try (WorkerPool pool = tiny(frame -> {})
                .workers(32)
                .handlerFactory(worker -> {
                    pools.add(worker.pool());
                    seen.add(worker.pool().metrics().workers().size());
                    return frame -> {};
                })
                .start()) {
            assertThat(pools).hasSize(32).containsOnly(pool);
            assertThat(seen).hasSize(32).containsOnly(32);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFactoryMaySubmitAndCloseBeforeTheStartReturns(boolean threadless) {
        var handled = new AtomicInteger();
        WorkerPool pool = start(threadless, worker -> {
            worker.pool().submit(anyKey(worker.pool()), Payloads.of(1));
            worker.pool().close();
            return frame -> handled.incrementAndGet();
        });

        assertRejected(RejectedException.Reason.CLOSED, () -> pool.submit(anyKey(pool), Payloads.of(2)));
        assertThat(pool.shutdown(Await.PATIENCE).isClean()).isTrue();
        assertThat(handled).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPoolThatCouldNotStartIsClosedAndAccountsForWhatItTook(boolean threadless) {
        var kept = new AtomicReference<WorkerPool>();
        assertThatThrownBy(() -> start(threadless, worker -> {
                    kept.set(worker.pool());
                    worker.pool().submit(anyKey(worker.pool()), Payloads.of(1));
                    throw new IllegalStateException("no snapshot");
                }))
                .hasMessageContaining("no snapshot");

        WorkerPool pool = kept.get();
        assertRejected(RejectedException.Reason.CLOSED, () -> pool.submit(anyKey(pool), Payloads.of(2)));
        assertThat(pool.shutdown(Duration.ofDays(1)).unprocessed()).isOne();
    }

    @Test
    void aFactoryCannotWaitForRoomOnAnotherShard() {
        var refused = new CountDownLatch(1);
        WorkerPool.Builder builder = tiny(frame -> {}).workers(2).handlerFactory(worker -> {
            if (worker.index() == 0) {
                assertRejected(
                        RejectedException.Reason.SELF_WAIT,
                        () -> Pools.submitIds(worker.pool(), worker.pool().keyForShard(1), 1_000));
                refused.countDown();
            }
            Await.until("the first factory is refused", () -> refused.getCount() == 0);
            return frame -> {};
        });

        ShutdownReport report = Background.call("start", builder::start).join().shutdown(Await.PATIENCE);

        assertThat(report.processed()).isPositive().isEqualTo(report.submitted());
    }

    @Test
    void aShutdownFromAFactoryFailsTheStartWithoutWaitingOutItsTimeout() {
        Background.run(
                        "start",
                        () -> assertThatThrownBy(() -> start(false, worker -> {
                                    worker.pool().shutdown(Duration.ofDays(1));
                                    return frame -> {};
                                }))
                                .hasMessageContaining("the pool stopped"))
                .join();
    }

    @Test
    void aShardThatFailsBeforeItsLastWorkerRunsDoesNotFailTheStart() {
        var failed = new CountDownLatch(1);
        var threads = new AtomicInteger();
        WorkerPool pool = tiny(frame -> {})
                .ringMode(RingMode.MPMC)
                .workers(2)
                .workersPerShard(2)
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .errorHandler((frame, error) -> failed.countDown())
                .listener(event -> {})
                .threadFactory(task -> new Thread(
                        threads.getAndIncrement() == 0
                                ? task
                                : () -> {
                                    Await.until("the shard has failed", () -> failed.getCount() == 0);
                                    task.run();
                                }))
                .handlerFactory(worker -> {
                    if (worker.index() == 0) {
                        worker.pool().submit(anyKey(worker.pool()), Payloads.of(1));
                    }
                    return frame -> {
                        throw new IllegalStateException("bad order");
                    };
                })
                .start();

        assertThat(pool.shutdown(Await.PATIENCE).shards().get(0).failure().orElseThrow())
                .hasMessage("bad order");
    }

    @Test
    void aFactoryCannotPollItsThreadlessPool() {
        assertThatThrownBy(() -> start(true, worker -> {
                    ((ThreadlessPool) worker.pool()).poll();
                    return frame -> {};
                }))
                .hasMessageContaining("a callback cannot poll");
    }

    private static WorkerPool start(boolean threadless, HandlerFactory factory) {
        WorkerPool.Builder builder = tiny(frame -> {}).handlerFactory(factory);
        return threadless ? builder.startThreadless() : builder.start();
    }
}
