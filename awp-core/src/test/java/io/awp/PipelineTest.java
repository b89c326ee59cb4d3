package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Stalls.THRESHOLD;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The handler of a first pool feeds a second. A restart or a stall in either costs the failed frame and no other. */
class PipelineTest {
    /** The id of the frame whose call is abandoned, and of what that call writes. */
    private static final long STUCK = 1_000_000;

    /** Enough frames to go round a tiny ring several times. */
    private static final int FRAMES = 200;

    private final Recorder sink = new Recorder();
    private final Failures failures = new Failures();
    private final EventLog firstEvents = new EventLog();
    private final EventLog secondEvents = new EventLog();
    private final Snag snag = new Snag(sink);

    /** How the first stage writes to the second. */
    enum Writing {
        SUBMIT,
        OWN_PRODUCER,
        SHARED_PRODUCER;

        /** Returns a source of writers, one for each handler. */
        Supplier<LongConsumer> into(WorkerPool pool) {
            Producer shared = pool.newProducer();
            return () -> {
                Producer producer = this == OWN_PRODUCER ? pool.newProducer() : shared;
                return this == SUBMIT
                        ? id -> pool.submit(anyKey(pool), Payloads.of(id))
                        : id -> write(producer, pool, id).commit();
            };
        }
    }

    private static Claim write(Producer producer, WorkerPool pool, long id) {
        return Payloads.write(producer.claim(anyKey(pool), Payloads.lengthFor(id)), id);
    }

    private WorkerPool second(FrameHandler handler, RingMode mode) {
        return quiet(handler)
                .ringMode(mode)
                .supervisorInterval(Duration.ofMillis(5))
                .listener(secondEvents)
                .start();
    }

    private WorkerPool.Builder first(FrameHandler handler) {
        return watched(handler, firstEvents).errorHandler(failures).ringBytes(1 << 16);
    }

    private void assertOnlyTheStuckFrameFailed() {
        assertThat(failures.all()).singleElement().satisfies(failure -> {
            assertThat(failure.id()).isEqualTo(STUCK);
            assertThat(failure.error()).isInstanceOf(OutcomeUnknownException.class);
        });
    }

    @ParameterizedTest
    @EnumSource
    void theReplacementOfADeadWorkerTakesOverASingleProducerShard(Writing writing) {
        // Each thread outlives its worker, so that the shard cannot wait for its owner's thread to end.
        ThreadFactory lingering = task -> new Thread(() -> {
            task.run();
            snag.hold();
        });
        try (WorkerPool second = second(sink, RingMode.SPSC)) {
            Supplier<LongConsumer> writers = writing.into(second);
            HandlerFactory factory = worker -> {
                LongConsumer writer = writers.get();
                return frame -> {
                    if (Payloads.idOf(frame) == STUCK) {
                        throw new AssertionError("fatal frame");
                    }
                    writer.accept(Payloads.idOf(frame));
                };
            };
            try (WorkerPool first = quiet(frame -> {})
                            .handlerFactory(factory)
                            .errorHandler(failures)
                            .threadFactory(lingering)
                            .restartBudget(FRAMES, Duration.ofHours(1))
                            .start();
                    snag) {
                for (int id = 0; id < FRAMES; id++) {
                    first.submit(anyKey(first), Payloads.of(id));
                    if (id % 10 == 0) {
                        first.submit(anyKey(first), Payloads.of(STUCK));
                    }
                }
                assertThat(first.awaitHandled(PATIENCE)).isTrue();
            }
        }
        assertThat(failures.all()).hasSize(FRAMES / 10).allMatch(failure -> failure.id() == STUCK);
        Ids.assertInOrder(sink.ids(), FRAMES);
    }

    @ParameterizedTest
    @EnumSource
    void theReplacementOfAStalledWorkerTakesOverAndTheOldCallIsRefused(Writing writing) {
        var lateWrite = new CompletableFuture<Throwable>();
        try (WorkerPool second = second(sink, RingMode.SPSC)) {
            Supplier<LongConsumer> writers = writing.into(second);
            HandlerFactory factory = worker -> {
                LongConsumer writer = writers.get();
                return frame -> {
                    if (Payloads.idOf(frame) == STUCK) {
                        snag.hold();
                        lateWrite.complete(catchThrowable(() -> writer.accept(STUCK)));
                    } else {
                        writer.accept(Payloads.idOf(frame));
                    }
                };
            };
            try (WorkerPool first = first(frame -> {}).handlerFactory(factory).start();
                    snag) {
                for (int id = 0; id < FRAMES; id++) {
                    first.submit(anyKey(first), Payloads.of(id));
                    if (id == 10) {
                        first.submit(anyKey(first), Payloads.of(STUCK));
                    } else if (id == FRAMES / 2) {
                        sink.awaitCount(id + 1);
                        snag.release();
                        Await.until("the old call writes", lateWrite::isDone);
                    }
                }
            }
        }
        assertThat(lateWrite.join()).isInstanceOf(IllegalStateException.class);
        assertOnlyTheStuckFrameFailed();
        Ids.assertInOrder(sink.ids(), FRAMES);
    }

    @ParameterizedTest
    @CsvSource({"SPSC,false", "SPSC,true", "MPSC,false", "MPSC,true"})
    void anAbandonedCallsOpenClaimIsSteppedOverAndItsLateWritesTouchNoLiveFrame(RingMode mode, boolean sharedProducer) {
        var lateCommit = new CompletableFuture<Throwable>();
        var gate = new Gate(sink);
        try (WorkerPool second = second(gate, mode);
                gate) {
            Producer shared = second.newProducer();
            HandlerFactory factory = worker -> {
                Producer producer = sharedProducer ? shared : second.newProducer();
                return frame -> {
                    try (Claim claim = write(producer, second, Payloads.idOf(frame))) {
                        if (Payloads.idOf(frame) == STUCK) {
                            ByteBuffer view = claim.asByteBuffer();
                            snag.hold();
                            view.put(new byte[view.remaining()]);
                            lateCommit.complete(catchThrowable(
                                    () -> Payloads.write(claim, STUCK).commit()));
                        } else {
                            claim.commit();
                        }
                    }
                };
            };
            try (WorkerPool first = first(frame -> {}).handlerFactory(factory).start();
                    snag) {
                gate.allow(FRAMES / 2);
                first.submit(anyKey(first), Payloads.of(STUCK));
                submitIds(first, anyKey(first), FRAMES);
                // The old call writes while live frames fill the ring.
                gate.awaitArrivals(FRAMES / 2 + 1);
                Await.until("the ring is full", () -> isNearlyFull(second));
                snag.release();
                Await.until("the old call commits", lateCommit::isDone);
                gate.open();
            }
            assertCounts(second.shutdown(PATIENCE), FRAMES, 0, 0);
        }
        assertThat(lateCommit.join()).isInstanceOf(IllegalStateException.class);
        assertThat(secondEvents.kinds()).containsExactly(Kind.CLAIM_ABORTED);
        assertOnlyTheStuckFrameFailed();
        Ids.assertInOrder(sink.ids(), FRAMES);
    }

    private static boolean isNearlyFull(WorkerPool pool) {
        return pool.metrics().shards().get(0).depthBytes() > Pools.TINY_RING - 256;
    }

    @Test
    void otherProducersFlowAgainPastAnAbandonedCallsOpenClaim() {
        try (WorkerPool second = second(sink, RingMode.MPSC);
                WorkerPool first = first(frame -> {
                            write(second.newProducer(), second, STUCK);
                            snag.hold();
                        })
                        .start();
                snag) {
            first.submit(anyKey(first), Payloads.of(STUCK));
            snag.awaitHeld(1);

            Background.run("feed", () -> submitIds(second, anyKey(second), FRAMES))
                    .join();

            assertThat(second.awaitHandled(PATIENCE)).isTrue();
        }
        assertThat(secondEvents.kinds()).containsExactly(Kind.CLAIM_ABORTED);
        Ids.assertInOrder(sink.ids(), FRAMES);
    }

    @Test
    void aHandlerThatWaitsForRoomInTheSecondPoolIsReportedAndLeftToWait() {
        var gate = new Gate(sink);
        try (WorkerPool second = second(gate, RingMode.SPSC);
                WorkerPool first = first(frame -> second.submit(anyKey(second), frame.toByteArray()))
                        .start();
                gate) {
            submitIds(first, anyKey(first), FRAMES);
            firstEvents.await(Kind.STALL);
            letPass(THRESHOLD.multipliedBy(3));
        }
        failures.assertNone();
        assertThat(firstEvents.kinds()).startsWith(Kind.STALL, Kind.RECOVERY).doesNotContain(Kind.RESTART);
        Ids.assertInOrder(sink.ids(), FRAMES);
    }

    @Test
    void twoPoolsThatWaitForRoomInEachOtherAreFreed() {
        WorkerPool[] pools = new WorkerPool[2];
        for (int i = 0; i < pools.length; i++) {
            int other = 1 - i;
            pools[i] = watched(
                            frame -> {
                                if (frame.sequence() == 0) {
                                    pools[other].submit(anyKey(pools[other]), Payloads.of(STUCK));
                                }
                            },
                            firstEvents)
                    .errorHandler(failures)
                    .start();
        }
        try (WorkerPool left = pools[0];
                WorkerPool right = pools[1]) {
            // Open claims keep the workers from starting until both rings are full.
            List<Claim> heads = Stream.of(left, right)
                    .map(pool -> write(pool.newProducer(), pool, 0))
                    .toList();
            for (WorkerPool pool : pools) {
                while (pool.trySubmit(anyKey(pool), Payloads.of(1, Payloads.SMALL))) {
                    Thread.onSpinWait();
                }
            }
            heads.forEach(Claim::commit);

            assertThat(left.awaitHandled(PATIENCE)).isTrue();
            assertThat(right.awaitHandled(PATIENCE)).isTrue();
        }
        assertThat(failures.all()).hasSizeBetween(1, 2).allSatisfy(failure -> {
            assertThat(failure.id()).isZero();
            assertThat(failure.error())
                    .isInstanceOfSatisfying(
                            RejectedException.class,
                            refusal -> assertThat(refusal.reason()).isEqualTo(Reason.INTERRUPTED));
        });
    }
}
