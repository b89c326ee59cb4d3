package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Stalls.letPass;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.PoolEvent.Kind;
import io.awp.WorkerContext.StartReason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Failures.Failure;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import io.awp.testing.Threading;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The second step of {@link StallPolicy#RESTART}: a call that ignores its interrupt is given up on. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "IDLE_NEIGHBOURS"})
class AbandonTest {
    private static final int MANY_LAPS = 2_000;

    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final Threading threading;

    AbandonTest(Threading threading) {
        this.threading = threading;
    }

    private WorkerPool.Builder shardOf(int workers, RingMode mode, FrameHandler handler) {
        return threading
                .withShardOf(workers, threading.watched(handler, events))
                .ringMode(mode)
                .errorHandler(failures);
    }

    private static List<Long> idsWithout(int count, Long... left) {
        return Ids.upTo(count).stream()
                .filter(id -> !List.of(left).contains(id))
                .toList();
    }

    /** Several workers on a ring give up the order, but not the sequence numbers. */
    private void assertHandledAllBut(int workers, Long... abandoned) {
        List<Long> ids = recorder.ids();
        assertThat(workers == 1 ? ids : ids.stream().sorted().toList()).isEqualTo(idsWithout(MANY_LAPS, abandoned));
        assertThat(recorder.deliveries()).allMatch(delivery -> delivery.sequence() == delivery.id());
    }

    @ParameterizedTest
    @CsvSource({"SPSC, 1", "MPSC, 1", "SPMC, 1", "MPMC, 1", "SPMC, 3", "MPMC, 3"})
    void theShardGoesOnWhileTheCallKeepsItsBytes(RingMode mode, int workers) {
        var snag = new Snag(recorder, 100);
        WorkerPool pool = shardOf(workers, mode, snag).start();
        try (pool;
                snag) {
            Background.run("feed", () -> submitIds(pool, anyKey(pool), MANY_LAPS))
                    .join();
            recorder.awaitCount(MANY_LAPS - 1);

            snag.release();
            Thread old = snag.awaitHeld(1);
            Await.until("the old thread ends", () -> !old.isAlive());
        }
        assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(100, true, true));
        assertHandledAllBut(workers, 100L);
        assertThat(events.kinds()).containsExactly(Kind.STALL, Kind.RESTART);
        Throwable unknown = events.await(Kind.RESTART).cause().orElseThrow();
        assertThat(unknown).isInstanceOf(OutcomeUnknownException.class).hasMessageContaining("BTCUSDT");
        assertThat(unknown.getStackTrace())
                .extracting(StackTraceElement::getMethodName)
                .contains("hold");
        assertThat(failures.all()).containsExactly(new Failure(100, unknown));
        assertThat(pool.metrics())
                .extracting(PoolMetrics::submitted, PoolMetrics::processed, PoolMetrics::errors, PoolMetrics::restarts)
                .containsExactly((long) MANY_LAPS, MANY_LAPS - 1L, 1L, 1L);
    }

    @ParameterizedTest
    @CsvSource({"SPSC, 1", "MPSC, 1", "SPMC, 2", "MPMC, 2"})
    void replacementsMayStallInTheOldRingAndInTheNew(RingMode mode, int workers) {
        var snag = new Snag(recorder, 0, 1, 300);
        WorkerPool pool = shardOf(workers, mode, snag).start();
        try (pool;
                snag) {
            Background.run("feed", () -> submitIds(pool, anyKey(pool), MANY_LAPS))
                    .join();
            recorder.awaitCount(MANY_LAPS - 3);
            events.await(Kind.RESTART, 3);
        }
        assertThat(snag.outcomes()).extracting(Snag.Outcome::id).containsExactlyInAnyOrder(0L, 1L, 300L);
        assertThat(failures.all()).extracting(Failure::id).containsExactlyInAnyOrder(0L, 1L, 300L);
        assertHandledAllBut(workers, 0L, 1L, 300L);
        assertThat(pool.metrics().submitted()).isEqualTo(MANY_LAPS);
    }

    @Test
    void blockedProducersMoveToTheFreshRingInTheirOwnOrder() {
        int feeds = 4;
        var snag = new Snag(recorder, 0);
        try (WorkerPool pool = shardOf(1, RingMode.MPSC, snag).start();
                snag) {
            Key key = anyKey(pool);
            Background.runMany("feed", feeds, feed -> {
                        for (int id = feed; id < MANY_LAPS; id += feeds) {
                            pool.submit(key, Payloads.of(id));
                        }
                    })
                    .forEach(Background::join);
            events.await(Kind.RESTART);
        }
        Ids.assertEachSourceInOrder(recorder.ids(), feeds);
        assertThat(recorder.ids().stream().sorted().toList()).isEqualTo(idsWithout(MANY_LAPS, 0L));
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aProducerFromBeforeTheSwitchClaimsBehindASubmitAfterIt(RingMode mode) {
        var snag = new Snag(recorder, 0);
        try (WorkerPool pool = shardOf(1, mode, snag).start();
                snag;
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            Payloads.write(producer.claim(key, Payloads.SMALL), 0).commit();
            Await.until("the ring is replaced", () -> failures.all().size() == 1);

            pool.submit(key, Payloads.of(1));
            Payloads.write(producer.claim(key, Payloads.SMALL), 2).commit();
        }
        assertThat(recorder.ids()).containsExactly(1L, 2L);
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aClaimOpenAcrossTheSwitchKeepsItsPlace(RingMode mode) {
        var snag = new Snag(recorder, 0);
        try (WorkerPool pool = shardOf(1, mode, snag).start();
                snag;
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            submitIds(pool, key, 2);
            Claim claim = producer.claim(key, Payloads.SMALL);
            pool.submit(key, Payloads.of(3));
            recorder.awaitCount(1);
            pool.submit(key, Payloads.of(4));
            Payloads.write(claim, 2).commit();
            for (int id = 5; id < 200; id++) {
                pool.submit(key, Payloads.of(id));
            }
        }
        assertThat(recorder.ids()).isEqualTo(idsWithout(200, 0L));
        assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(0, true, true));
    }

    @Test
    void theCallKeepsItsKeyAfterTheIdIsReused() {
        var snag = new Snag(recorder);
        var seen = new AtomicReference<Key>();
        FrameHandler handler = frame -> {
            snag.hold();
            seen.set(frame.key());
        };
        Key expiring;
        try (WorkerPool pool = shardOf(1, RingMode.MPSC, handler).start();
                snag) {
            expiring = pool.key("options", "DEC");
            submitIds(pool, expiring, 1);
            pool.retire(expiring);
            Await.until("the id is free", () -> pool.metrics().keyCount() == 0);
            assertThat(pool.key("options", "MAR").id()).isEqualTo(expiring.id());
        }
        assertThat(seen).hasValue(expiring);
    }

    @Test
    void theFactoryIsToldWhyAndTheOldHandlerStopsWhenItsCallReturns() {
        var snag = new Snag(recorder, 0);
        List<WorkerContext> made = new CopyOnWriteArrayList<>();
        List<WorkerContext> stopped = new CopyOnWriteArrayList<>();
        HandlerFactory factory = worker -> {
            made.add(worker);
            return new FrameHandler() {
                @Override
                public void onFrame(Frame frame) throws Exception {
                    snag.onFrame(frame);
                }

                @Override
                public void onStop(WorkerContext context) {
                    stopped.add(context);
                }
            };
        };
        try (WorkerPool pool = shardOf(1, RingMode.MPSC, snag)
                        .handlerFactory(threading.forFirstWorker(factory))
                        .start();
                snag) {
            submitIds(pool, anyKey(pool), 2);
            recorder.awaitCount(1);
            assertThat(made)
                    .extracting(WorkerContext::index, WorkerContext::startReason, WorkerContext::isAbandoned)
                    .containsExactly(tuple(0, StartReason.POOL_START, true), tuple(0, StartReason.AFTER_STALL, false));
            assertThat(stopped).isEmpty();

            snag.release();
            Await.until("the old handler stops", () -> !stopped.isEmpty());
        }
        assertThat(stopped).isEqualTo(made);
    }

    @Test
    void aCallThatReturnsWhileItsReplacementIsMadeKeepsItsWorker() {
        threading.assumeOwnThreads("the first new thread would be for a rescue");
        var first = new Snag(recorder, 0);
        var second = new Snag(first, 1);
        List<Thread> threads = new CopyOnWriteArrayList<>();
        ThreadFactory overtaken = work -> {
            if (!threads.isEmpty()) {
                first.release();
                second.awaitHeld(1);
            }
            var thread = new Thread(work);
            threads.add(thread);
            return thread;
        };
        try (WorkerPool pool = shardOf(1, RingMode.MPSC, second)
                        .threadFactory(overtaken)
                        .start();
                first;
                second) {
            submitIds(pool, anyKey(pool), 3);
            Await.until(
                    "the spare thread ends",
                    () -> threads.size() == 2 && threads.get(1).getState() == Thread.State.TERMINATED);
        }
        assertThat(first.outcomes()).containsExactly(new Snag.Outcome(0, true, false));
        assertThat(second.outcomes()).containsExactly(new Snag.Outcome(1, false, false));
        assertThat(recorder.deliveries()).extracting(Recorder.Delivery::thread).containsExactly(threads.get(0));
        assertThat(events.kinds()).containsExactly(Kind.STALL, Kind.RECOVERY);
        failures.assertNone();
    }

    @Test
    void whatTheCallThrowsAfterwardsCountsForNothing() {
        var snag = new Snag(recorder);
        FrameHandler handler = frame -> {
            snag.hold();
            throw new LinkageError("too late");
        };
        WorkerPool pool = shardOf(1, RingMode.MPSC, handler).start();
        try (pool;
                snag) {
            submitIds(pool, anyKey(pool), 1);
            events.await(Kind.RESTART);
        }
        assertThat(failures.all())
                .singleElement()
                .extracting(Failure::error)
                .isInstanceOf(OutcomeUnknownException.class);
        assertThat(pool.metrics())
                .extracting(PoolMetrics::errors, PoolMetrics::restarts)
                .containsExactly(1L, 1L);
    }

    @ParameterizedTest
    @CsvSource({"SPSC, 1", "MPSC, 1", "SPMC, 2", "MPMC, 2"})
    void callsThatReturnAsTheyAreAbandonedEndInExactlyOneCount(RingMode mode, int workers) {
        int frames = 1_000;
        FrameHandler handler = frame -> {
            if (frame.sequence() % 10 == 0) {
                letPass(Duration.ofNanos(1_000_000 + frame.sequence() * 2_000));
            }
            recorder.onFrame(frame);
        };
        WorkerPool pool = shardOf(workers, mode, handler)
                .stallThreshold(Duration.ofMillis(1))
                .supervisorInterval(Duration.ofNanos(200_000))
                .stallGrace(Duration.ZERO)
                .restartBudget(Integer.MAX_VALUE, Duration.ofMinutes(1))
                .maxAbandonedThreads(Integer.MAX_VALUE)
                .start();
        try (pool) {
            Background.run("feed", () -> submitIds(pool, anyKey(pool), frames)).join();
        }
        Ids.assertEachOnce(recorder.ids(), frames);
        assertThat(recorder.deliveries()).allMatch(delivery -> delivery.sequence() == delivery.id());
        assertThat(failures.all())
                .extracting(Failure::id)
                .doesNotHaveDuplicates()
                .doesNotContain(Payloads.CORRUPT);
        assertThat(pool.metrics())
                .extracting(PoolMetrics::submitted, PoolMetrics::processed, PoolMetrics::errors)
                .containsExactly((long) frames, (long) frames - failures.all().size(), (long)
                        failures.all().size());
    }
}
