package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Stalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A drain refuses outside producers, and takes what handlers pass on until all draining pools are quiet. */
class PipelineDrainTest {
    private static final int FRAMES = 100;
    private static final int ROOMY_RING = 1 << 15;
    private static final List<Long> ALL = LongStream.range(0, FRAMES).boxed().toList();

    private final Recorder recorder = new Recorder();
    private final Failures failures = new Failures();
    private final AtomicReference<WorkerPool> self = new AtomicReference<>();

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void framesCrossEveryShardOfOnePoolDuringItsClose(int threads) {
        var gate = new Gate(frame -> {
            int next = frame.key().shard() - 1;
            if (next < 0) {
                recorder.onFrame(frame);
            } else {
                self.get().submit(self.get().keyForShard(next), frame);
            }
        });
        WorkerPool pool = roomy(gate).workers(4).threads(threads).start();
        self.set(pool);
        try (pool;
                gate) {
            Pools.submitIds(pool, pool.keyForShard(3), FRAMES);
            Background<Object> closer = Background.run("closer", pool::close).awaitParked();
            Pools.assertRejected(
                    RejectedException.Reason.CLOSED, () -> pool.submit(pool.keyForShard(0), Payloads.of(FRAMES)));

            gate.open();

            closer.join();
        }
        assertAllArrived();
        Shutdowns.assertCounts(pool.shutdown(Await.PATIENCE), 4 * FRAMES, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"submit", "claim", "batch", "task", "urgent task", "conflated"})
    void oneFrameMayHopManyTimesInAnyForm(String form) {
        var gate = new Gate(frame -> {
            recorder.onFrame(frame);
            passOn(form, Payloads.idOf(frame) + 1);
        });
        WorkerPool pool = roomy(gate).workers(2).conflatedFeeds(256, "quotes").start();
        self.set(pool);
        try (pool;
                gate) {
            pool.submit(pool.keyForShard(0), Payloads.of(0));
            pool.requestShutdown(Await.PATIENCE);
            gate.open();
            assertThat(pool.shutdown(Await.PATIENCE).isClean()).isTrue();
        }
        assertAllArrived();
    }

    private void passOn(String form, long id) {
        if (id == FRAMES) {
            return;
        }
        WorkerPool pool = self.get();
        Key key = pool.keyForShard((int) (id % 2));
        byte[] payload = Payloads.of(id);
        try (Producer producer = pool.newProducer()) {
            switch (form) {
                case "submit" -> pool.submit(key, payload);
                case "claim" -> Payloads.write(producer.claim(key, 32), id).commit();
                case "batch" -> producer.batch().submit(key, payload);
                case "task" -> pool.executor(key).execute(() -> pool.submit(key, payload));
                case "urgent task" -> pool.executor(key).executeUrgently(() -> pool.submit(key, payload));
                default -> pool.submit("quotes", "S" + id % 3, payload);
            }
        }
    }

    @Test
    void aThreadlessPoolFinishesItsPipeline() {
        ThreadlessPool pool = roomy(frame -> {
                    recorder.onFrame(frame);
                    passOn("submit", Payloads.idOf(frame) + 1);
                })
                .workers(2)
                .startThreadless();
        self.set(pool);
        pool.submit(pool.keyForShard(0), Payloads.of(0));

        pool.close();

        assertAllArrived();
    }

    @Test
    void whatABatchHookFlushesArrives() {
        var gate = new Gate(frame -> {});
        WorkerPool pool = roomy(recorder)
                .workers(2)
                .handlerFactory(worker -> worker.index() == 0
                        ? recorder
                        : new FrameHandler() {
                            private long seen;
                            private long flushed;

                            @Override
                            public void onFrame(Frame frame) throws Exception {
                                gate.onFrame(frame);
                                seen++;
                            }

                            @Override
                            public void onBatchEnd() {
                                // A slow flush, which a drain that only counted frames would not wait for.
                                Stalls.letPass(Duration.ofMillis(30));
                                while (flushed < seen) {
                                    worker.pool().submit(worker.pool().keyForShard(0), Payloads.of(flushed++));
                                }
                            }
                        })
                .start();
        try (pool;
                gate) {
            Pools.submitIds(pool, pool.keyForShard(1), FRAMES);
            pool.requestShutdown(Await.PATIENCE);
            gate.open();
        }
        assertAllArrived();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void twoPoolsThatDrainTogetherLoseNothing(boolean sinkIsOlder) {
        AtomicReference<WorkerPool> next = new AtomicReference<>();
        var gate = new Gate(frame -> next.get().submit(Pools.anyKey(next.get()), frame));
        WorkerPool older = (sinkIsOlder ? Pools.tiny(recorder) : roomy(gate)).start();
        WorkerPool younger = (sinkIsOlder ? roomy(gate) : Pools.tiny(recorder)).start();
        WorkerPool source = sinkIsOlder ? younger : older;
        WorkerPool sink = sinkIsOlder ? older : younger;
        next.set(sink);
        try (sink;
                source;
                gate) {
            Pools.submitIds(source, Pools.anyKey(source), FRAMES);
            source.requestShutdown(Await.PATIENCE);
            Background<Object> closer = Background.run("closer", sink::close).awaitParked();
            Stalls.letPass(Duration.ofMillis(50));
            Pools.assertRejected(
                    RejectedException.Reason.CLOSED, () -> sink.submit(Pools.anyKey(sink), Payloads.of(FRAMES)));

            gate.open();

            closer.join();
        }
        assertAllArrived();
    }

    @Test
    void poolsThatAreClosedFromSourceToSinkLoseNothing() {
        try (WorkerPool sink = Pools.tiny(recorder).start();
                WorkerPool source =
                        roomy(frame -> sink.submit(Pools.anyKey(sink), frame)).start()) {
            Pools.submitIds(source, Pools.anyKey(source), FRAMES);
        }
        assertAllArrived();
    }

    @Test
    void anIdlePoolClosesCleanlyBesideAnotherWhoseDrainIsStuck() {
        var gate = new Gate(frame -> {});
        try (WorkerPool stuck = Shutdowns.quiet(gate).start();
                gate) {
            stuck.submit(Pools.anyKey(stuck), Payloads.of(0));
            stuck.requestShutdown(Await.PATIENCE);
            WorkerPool idle = roomy(recorder).start();
            Pools.submitIds(idle, Pools.anyKey(idle), FRAMES);

            ShutdownReport report = idle.shutdown(Duration.ofMillis(500));

            assertThat(report.isClean()).as("whether this is clean: %s", report).isTrue();
        }
        assertAllArrived();
    }

    @Test
    void aTickThatKeepsSubmittingDoesNotProlongTheDrain() {
        AtomicLong ticks = new AtomicLong();
        WorkerPool pool = roomy(recorder)
                .tickInterval(Duration.ofNanos(10_000))
                .handlerFactory(worker -> new FrameHandler() {
                    @Override
                    public void onFrame(Frame frame) {}

                    @Override
                    public void onTick(long nowNanos) {
                        worker.pool().submit(Pools.anyKey(worker.pool()), Payloads.of(ticks.getAndIncrement()));
                    }
                })
                .start();
        Await.until("it ticks", () -> ticks.get() > 10);

        ShutdownReport report = Background.call("closer", () -> pool.shutdown(Duration.ofHours(1)))
                .join();

        Shutdowns.assertCounts(report, ticks.get(), 0, 0);
    }

    @Test
    void aFrameThatGoesRoundForEverEndsAtTheDeadlineAndIsAccountedFor() {
        WorkerPool pool = roomy(frame -> self.get().submit(frame.key(), frame)).start();
        self.set(pool);
        pool.submit(Pools.anyKey(pool), Payloads.of(0));

        ShutdownReport report = Background.call("closer", () -> pool.shutdown(Duration.ofMillis(50)))
                .join();

        assertThat(report.errors() + report.unprocessed()).isPositive();
        Shutdowns.awaitNoThreads(pool);
    }

    private WorkerPool.Builder roomy(FrameHandler handler) {
        return Pools.tiny(handler).ringBytes(ROOMY_RING).errorHandler(failures);
    }

    private void assertAllArrived() {
        failures.assertNone();
        assertThat(recorder.ids()).isEqualTo(ALL);
    }
}
