package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stages: handlers that pass frames on in their own pool. */
class EmitTest {
    private final Recorder sink = new Recorder();
    private final EventLog events = new EventLog();

    /** Frames of the feed "in" go to a stage, and all others to the sink. */
    private WorkerPool.Builder staged(BiConsumer<WorkerContext, Frame> stage) {
        return Pools.tiny(sink)
                .workers(2)
                .router((feed, symbol, shards) -> feed.equals("in") ? 0 : 1)
                .listener(events)
                .handlerFactory(worker -> frame -> {
                    if (frame.key().feed().equals("in")) {
                        stage.accept(worker, frame);
                    } else {
                        sink.onFrame(frame);
                    }
                });
    }

    private static void sweep(WorkerContext worker, long from, int frames) {
        for (int i = 0; i < frames; i++) {
            worker.emit(worker.pool().key("out", "A"), Payloads.of(from + i));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void oneCallEmitsManyRingsWorthInOrderAndADrainFinishesThem(int threads) {
        WorkerPool.Builder builder = staged((worker, frame) -> sweep(worker, Payloads.idOf(frame) * 3_000, 3_000));
        try (WorkerPool pool = threads == 0
                ? builder.startThreadless()
                : builder.threads(threads).start()) {
            Pools.submitIds(pool, pool.key("in", "A"), 3);
        }
        Ids.assertInOrder(sink.ids(), 9_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void aCycleOfFullRingsEndsAndAwaitHandledWaitsForTheWholeGraph(int threads) {
        var leaves = new AtomicInteger();
        WorkerPool.Builder builder = Pools.tiny(sink).workers(3).handlerFactory(worker -> frame -> {
            int depth = frame.getByte(0);
            for (int shard = 0; depth > 0 && shard < 3; shard++) {
                worker.emit(worker.pool().keyForShard(shard), new byte[] {(byte) (depth - 1)});
            }
            leaves.addAndGet(depth == 0 ? 1 : 0);
        });
        try (WorkerPool pool = threads == 0
                ? builder.startThreadless()
                : builder.threads(threads).start()) {
            pool.submit(pool.keyForShard(0), new byte[] {10});

            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(leaves).hasValue(59_049);
        }
    }

    @Test
    void outsideProducersAreHeldBackWhileEmitsWaitAndMetricsShowThem() {
        var gate = new Gate(sink);
        try (WorkerPool pool = staged((worker, frame) -> {})
                        .handlerFactory(
                                worker -> worker.shard() == 1 ? gate : frame -> sweep(worker, 0, frame.length()))
                        .start();
                gate) {
            Key in = pool.key("in", "A");
            pool.submit(in, new byte[500]);
            Await.until(
                    "producers are held back",
                    () -> !pool.trySubmit(in, new byte[0])
                            && pool.metrics().shards().get(0).depth() == 0);
            assertThat(pool.metrics().workers().get(0).waitingEmits()).isPositive();
            var feed =
                    Background.run("feed", () -> pool.submit(in, new byte[0])).awaitParked();

            gate.open();

            feed.join();
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(pool.metrics().workers().get(0).waitingEmits()).isZero();
        }
        Ids.assertInOrder(sink.ids(), 500);
    }

    @Test
    void aRunawayLoopFailsItsShardAtTheLimitAndTheOthersGoOn() {
        WorkerPool pool = staged(
                        (worker, frame) -> IntStream.range(0, 1_000).forEach(i -> worker.emit(frame.key(), frame)))
                .errorHandler((frame, error) -> {})
                .start();
        pool.submit(pool.key("in", "A"), new byte[1_000]);

        assertThat(events.await(PoolEvent.Kind.SHARD_FAILURE).cause().orElseThrow())
                .hasMessageContaining("limit of 67125248 bytes");
        Pools.submitIds(pool, pool.key("out", "A"), 100);

        assertThat(pool.shutdown(PATIENCE).unprocessed()).isGreaterThan(60_000);
        Ids.assertInOrder(sink.ids(), 100);
    }

    @Test
    void aFrameThatFailsItsShardEmitsNothingUntilItsRetry() {
        var failed = new AtomicBoolean();
        try (WorkerPool pool = staged((worker, frame) -> {
                    worker.emit(worker.pool().key("out", "A"), frame);
                    if (Payloads.idOf(frame) == 9 && !failed.getAndSet(true)) {
                        throw new IllegalStateException("once");
                    }
                })
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .errorHandler((frame, error) -> {})
                .start()) {
            Pools.submitIds(pool, pool.key("in", "A"), 10);
            events.await(PoolEvent.Kind.SHARD_FAILURE);
            sink.awaitCount(9);
            pool.retry(0);
        }
        Ids.assertInOrder(sink.ids(), 10);
    }

    @Test
    void anEmitToARetiredKeyReachesTheNextWithItsLabels() {
        var retired = new AtomicReference<Key>();
        try (WorkerPool pool =
                staged((worker, frame) -> worker.emit(retired.get(), frame)).start()) {
            retired.set(pool.key("out", "A"));
            pool.retire(retired.get());
            Pools.submitIds(pool, pool.key("in", "A"), 3);
        }
        Ids.assertInOrder(sink.ids(), 3);
    }

    @Test
    void aDrainTakesEmitsToAConflatedKeyThatHadToWait() {
        var gate = new Gate(frame -> {});
        try (WorkerPool pool = staged((worker, frame) -> {})
                        .conflatedFeeds(256, "out")
                        .errorPolicy(ErrorPolicy.FAIL_SHARD)
                        .handlerFactory(worker -> worker.shard() == 1
                                ? sink
                                : frame -> {
                                    gate.onFrame(frame);
                                    sweep(worker, 0, 1);
                                })
                        .start();
                gate) {
            Pools.submitIds(pool, pool.key("in", "A"), 1);
            pool.requestShutdown(PATIENCE);
        }
        Ids.assertInOrder(sink.ids(), 1);
    }

    @Test
    void anIsolatedCallsEmitsFollowWhenItReturns() {
        var snag = new Snag(sink);
        try (WorkerPool pool = staged((worker, frame) -> {})
                        .stallThreshold(Stalls.THRESHOLD)
                        .handlerPerKey(context -> {
                            WorkerContext first = context.worker();
                            return context.key().feed().equals("out")
                                    ? sink::onFrame
                                    : frame -> {
                                        sweep(first, 2 * Payloads.idOf(frame), 1);
                                        snag.hold();
                                        sweep(first, 2 * Payloads.idOf(frame) + 1, 1);
                                    };
                        })
                        .start();
                snag) {
            Pools.submitIds(pool, pool.key("in", "A"), 2);
            events.await(PoolEvent.Kind.RESTART);
        }
        Ids.assertInOrder(sink.ids(), 4);
    }

    @Test
    void anIsolatedFrameThatFailsItsShardEmitsNothingUntilItsRetry() {
        var snag = new Snag(sink);
        var failed = new AtomicBoolean();
        try (WorkerPool pool = isolatingAndFailing(context -> frame -> {
                    sweep(context.worker(), 0, 2);
                    snag.hold();
                    sweep(context.worker(), 2, 1);
                    if (!failed.getAndSet(true)) {
                        throw new IllegalStateException("once");
                    }
                });
                snag) {
            Pools.submitIds(pool, pool.key("in", "A"), 1);
            events.await(PoolEvent.Kind.RESTART);
            snag.release();
            events.await(PoolEvent.Kind.SHARD_FAILURE);
            pool.retry(0);
        }
        Ids.assertInOrder(sink.ids(), 3);
    }

    @Test
    void anIsolatedTimersEmitsOutliveTheFailureOfTheNextFrame() {
        var snag = new Snag(sink);
        var passed = new CompletableFuture<Boolean>();
        try (WorkerPool pool = isolatingAndFailing(context -> new KeyHandler() {
                    @Override
                    public void onFrame(Frame frame) {
                        switch ((int) Payloads.idOf(frame)) {
                            case 0 -> context.schedule(0, context.nanoTime());
                            case 1 -> throw new IllegalStateException("always");
                            default -> passed.complete(true);
                        }
                    }

                    @Override
                    public void onTimer(int timer, long deadlineNanos) {
                        snag.hold();
                        sweep(context.worker(), 0, 2);
                    }
                });
                snag) {
            pool.submit("in", "A", Payloads.of(0));
            snag.awaitHeld(1);
            pool.submit("in", "A", Payloads.of(1));
            pool.submit("in", "B", Payloads.of(2));
            Await.until("the stuck key's frame is held", passed::isDone);
            snag.release();
            events.await(PoolEvent.Kind.SHARD_FAILURE);
            pool.skip(0);
        }
        Ids.assertInOrder(sink.ids(), 2);
    }

    private WorkerPool isolatingAndFailing(Function<KeyContext, KeyHandler> stage) {
        return staged((worker, frame) -> {})
                .stallThreshold(Stalls.THRESHOLD)
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .errorHandler((frame, error) -> {})
                .handlerPerKey(context -> context.key().feed().equals("out") ? sink::onFrame : stage.apply(context))
                .start();
    }

    @Test
    void misuseIsRefusedWithItsCause() {
        var context = new CompletableFuture<WorkerContext>();
        try (ThreadlessPool pool = staged((worker, frame) -> {
                    context.complete(worker);
                    worker.emit(frame.key(), new byte[Pools.LARGEST + 1]);
                })
                .startThreadless()) {
            pool.submit("in", "A", Payloads.of(0));
            assertThatIllegalArgumentException().isThrownBy(pool::drain).withMessageContaining("over the limit");
            assertThatIllegalStateException()
                    .isThrownBy(() -> sweep(context.join(), 0, 1))
                    .withMessageContaining("other threads must submit");
        }
        try (ThreadlessPool pool = staged((worker, frame) -> sweep(worker, 0, 1))
                .ringMode(RingMode.SPSC)
                .startThreadless()) {
            pool.submit("in", "A", Payloads.of(0));
            assertThatIllegalStateException().isThrownBy(pool::drain).withMessageContaining("use MPSC");
        }
    }
}
