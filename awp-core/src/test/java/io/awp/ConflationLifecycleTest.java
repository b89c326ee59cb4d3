package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pending conflated frames through waits, retirements, failures, restarts and shutdowns. */
class ConflationLifecycleTest {
    private static final Duration BRIEFLY = Duration.ofMillis(20);

    private final Recorder recorder = new Recorder();
    private final Failures failures = new Failures();
    private final Gate gate = new Gate(recorder);

    private WorkerPool.Builder conflating(FrameHandler handler) {
        return quiet(handler).conflatedFeeds(256, "quotes").errorHandler(failures);
    }

    private WorkerPool.Builder threadless(FrameHandler handler) {
        return tiny(handler).conflatedFeeds(256, "quotes").errorHandler(failures);
    }

    /** Holds frame 0 of A in its call. Frames 4 of B, 2 of A and 3 of C are then pending, in that order. */
    private void holdWithThreePending(WorkerPool pool) {
        pool.submit("quotes", "A", Payloads.of(0));
        gate.awaitArrivals(1);
        long id = 1;
        for (String symbol : List.of("B", "A", "C", "B")) {
            pool.submit("quotes", symbol, Payloads.of(id++));
        }
    }

    @Test
    void awaitHandledWaitsForTheLastPendingFrame() {
        try (WorkerPool pool = conflating(gate).start();
                gate) {
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            holdWithThreePending(pool);
            assertThat(pool.awaitHandled(BRIEFLY)).isFalse();
            gate.allow(3);
            gate.awaitArrivals(4);
            assertThat(pool.awaitHandled(BRIEFLY)).isFalse();
            gate.open();
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(recorder.ids()).containsExactly(0L, 4L, 2L, 3L);
        }
    }

    @Test
    void awaitHandledDoesNotWaitForAKeysLaterFrame() {
        try (WorkerPool pool = conflating(gate).start();
                gate) {
            pool.submit("quotes", "A", Payloads.of(0));
            gate.awaitArrivals(1);
            Background<Boolean> wait =
                    Background.call("waiter", () -> pool.awaitHandled(PATIENCE)).awaitParked();
            pool.submit("quotes", "A", Payloads.of(1));
            // The call must outlast its slice, or the worker takes the next frame before it looks at who waits.
            assertThat(pool.awaitHandled(BRIEFLY)).isFalse();
            gate.allow(1);
            assertThat(wait.join()).isTrue();
            assertThat(recorder.ids()).containsExactly(0L);
        }
    }

    @Test
    void awaitHandledPollsAThreadlessPool() {
        try (ThreadlessPool pool = threadless(recorder).startThreadless()) {
            for (int id = 0; id < 1_000; id++) {
                pool.submit("quotes", "S" + id, Payloads.of(id));
            }
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            Ids.assertInOrder(recorder.ids(), 1_000);
        }
    }

    @Test
    void aRetirementComesBehindTheKeysLastAcceptedFrame() {
        var last = new AtomicLong(-1);
        var lastAtRetirement = new AtomicLong();
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                last.set(Payloads.idOf(frame));
            }

            @Override
            public void onKeyRetired(Key key) {
                lastAtRetirement.set(last.getAndSet(-1));
            }
        };
        try (WorkerPool pool = conflating(handler).start()) {
            for (int round = 0; round < 40; round++) {
                Key key = pool.key("quotes", "A");
                Background<Long> feed =
                        Background.call("feed", () -> submitUntilRefused(pool, key, RetiredKeyException.class));
                Await.until("frames flow", () -> last.get() >= 0);
                pool.retire(key);
                long lastAccepted = feed.join();
                assertThat(pool.awaitHandled(PATIENCE)).isTrue();
                assertThat(lastAtRetirement).hasValue(lastAccepted);
                assertThat(last).hasValue(-1);
            }
        }
    }

    @Test
    void aShutdownThatRacesWithSubmitsHandlesTheLastAcceptedFrame() {
        for (int round = 0; round < 20; round++) {
            var last = new AtomicLong(-1);
            WorkerPool pool =
                    conflating(frame -> last.set(Payloads.idOf(frame))).start();
            Key key = pool.key("quotes", "A");
            Background<Long> feed =
                    Background.call("feed", () -> submitUntilRefused(pool, key, RejectedException.class));
            Await.until("frames flow", () -> last.get() >= 0);
            ShutdownReport report = pool.shutdown(PATIENCE);
            long lastAccepted = feed.join();
            assertThat(last).hasValue(lastAccepted);
            assertCounts(report, lastAccepted + 1 - pool.metrics().conflated(), 0, 0);
        }
    }

    /** Returns the last id that was accepted. */
    private static long submitUntilRefused(WorkerPool pool, Key key, Class<?> refusal) {
        for (long id = 0; ; id++) {
            try {
                pool.submit(key, Payloads.of(id));
            } catch (RuntimeException e) {
                assertThat(e).isInstanceOf(refusal);
                return id - 1;
            }
        }
    }

    @Test
    void aClaimThatOutlastsItsKeyOrItsPoolFailsVisibly() {
        ThreadlessPool pool = threadless(recorder).startThreadless();
        Producer producer = pool.newProducer();
        Key key = pool.key("quotes", "A");
        Claim ofRetired = Payloads.write(producer.claim(key, 16), 0);
        pool.retire(key);
        assertThatThrownBy(ofRetired::commit).isInstanceOf(RetiredKeyException.class);

        Claim ofClosed = Payloads.write(producer.claim(pool.key("quotes", "B"), 16), 1);
        assertCounts(pool.shutdown(PATIENCE), 0, 0, 0);
        assertRejected(RejectedException.Reason.CLOSED, ofClosed::commit);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailureCostsOnlyItsOwnFrame(boolean fatal) {
        Throwable thrown = fatal ? new AssertionError("bad") : new IllegalStateException("bad");
        FrameHandler handler = frame -> {
            gate.onFrame(frame);
            if (Payloads.idOf(frame) == 0) {
                if (thrown instanceof Error error) {
                    throw error;
                }
                throw (Exception) thrown;
            }
        };
        WorkerPool pool = conflating(handler).start();
        try (pool;
                gate) {
            holdWithThreePending(pool);
            gate.open();
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(recorder.ids()).containsExactly(0L, 4L, 2L, 3L);
        }
        assertThat(failures.all()).containsExactly(new Failures.Failure(0, thrown));
        assertCounts(pool.shutdown(PATIENCE), 3, 1, 0);
    }

    @Test
    void anAbandonedCallKeepsItsBytesWhileItsKeyGoesOn() {
        var snag = new Snag(recorder, 0);
        WorkerPool pool = Stalls.watched(snag, new EventLog())
                .conflatedFeeds(256, "quotes")
                .errorHandler(failures)
                .start();
        try (pool;
                snag) {
            pool.submit("quotes", "A", Payloads.of(0));
            Thread old = snag.awaitHeld(1);
            for (int id = 1; id <= 20; id++) {
                pool.submit("quotes", "A", Payloads.of(1_000));
                pool.submit("quotes", "A", Payloads.of(id));
                assertThat(pool.awaitHandled(PATIENCE)).isTrue();
                assertThat(recorder.ids()).endsWith((long) id);
                if (id == 10) {
                    pool.retire(pool.key("quotes", "A"));
                    assertThat(pool.awaitHandled(PATIENCE)).isTrue();
                }
            }
            snag.release();
            Await.until("the old thread ends", () -> !old.isAlive());
        }
        assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(0, true, true));
        assertThat(failures.all()).singleElement().satisfies(failure -> {
            assertThat(failure.id()).isZero();
            assertThat(failure.error()).isInstanceOf(OutcomeUnknownException.class);
        });
        assertCounts(pool.shutdown(PATIENCE), recorder.count(), 1, 0);
    }

    @Test
    void aDrainHandlesWhatIsPendingAndRefusesMore() {
        WorkerPool pool = conflating(gate).start();
        try (gate) {
            holdWithThreePending(pool);
            Key key = pool.key("quotes", "A");
            pool.requestShutdown(PATIENCE);
            Shutdowns.awaitClosed(pool);
            assertRejected(RejectedException.Reason.CLOSED, () -> pool.submit(key, Payloads.of(9)));
        }
        assertCounts(pool.shutdown(PATIENCE), 4, 0, 0);
        assertThat(recorder.ids()).containsExactly(0L, 4L, 2L, 3L);
    }

    @Test
    void aHaltListsThePendingFramesInOrder() {
        ThreadlessPool pool = threadless(recorder).startThreadless();
        long id = 0;
        for (String symbol : List.of("A", "B", "A")) {
            pool.submit("quotes", symbol, Payloads.of(id++));
        }
        ShutdownReport report = pool.halt(PATIENCE);
        assertCounts(report, 0, 0, 2);
        assertThat(report.isClean()).isFalse();
        assertThat(unprocessedIds(report)).containsExactly(2L, 1L);
        assertThat(report.shards().get(0).unprocessedFrames())
                .extracting(frame -> frame.key().symbol() + frame.sequence())
                .containsExactly("A1", "B0");
        assertThat(pool.awaitHandled(PATIENCE)).isFalse();
    }

    @Test
    void aMissedDeadlineListsTheRunningFrameAndThenThePendingOnes() {
        var snag = new Snag(recorder, 0);
        WorkerPool pool = conflating(snag).start();
        ShutdownReport report;
        try (snag) {
            pool.submit("quotes", "A", Payloads.of(0));
            snag.awaitHeld(1);
            pool.submit("quotes", "B", Payloads.of(1));
            pool.submit("quotes", "A", Payloads.of(2));
            report = pool.shutdown(BRIEFLY);
        }
        Shutdowns.awaitNoThreads(pool);
        assertCounts(report, 0, 0, 3);
        assertThat(unprocessedIds(report)).containsExactly(0L, 1L, 2L);
        assertThat(recorder.ids()).isEmpty();
    }
}
