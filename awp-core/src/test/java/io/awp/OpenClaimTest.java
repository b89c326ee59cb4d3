package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Stalls.THRESHOLD;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Claims that stay open and hold up their ring. */
class OpenClaimTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();

    private WorkerPool.Builder shardOf(int workers, RingMode mode, FrameHandler handler) {
        return watched(handler, events).ringMode(mode).workers(workers).workersPerShard(workers);
    }

    private static void claimAndDie(WorkerPool pool, Key key) {
        Background.run("careless-feed", () -> Payloads.write(pool.newProducer().claim(key, Payloads.SMALL), 9_999))
                .join();
    }

    @ParameterizedTest
    @CsvSource({"MPSC, 1", "MPMC, 2"})
    void aSlowClaimIsBlamedOnItsOwnerOnceAndKeepsItsPlace(RingMode mode, int workers) {
        var snag = new Snag(recorder);
        try (WorkerPool pool = shardOf(workers, mode, recorder).start();
                snag) {
            Key key = pool.key("depth", "ETHUSDT");
            pool.submit(key, Payloads.of(0));
            var owner = Background.run("slow-feed", () -> {
                try (Producer producer = pool.newProducer();
                        Claim claim = producer.claim(key, Payloads.SMALL)) {
                    snag.hold();
                    Payloads.write(claim, 1).commit();
                }
            });
            snag.awaitHeld(1);
            var behind = Background.run("feed", () -> {
                for (int id = 2; id < 200; id++) {
                    pool.submit(anyKey(pool), Payloads.of(id));
                }
            });

            PoolEvent event = events.await(Kind.OPEN_CLAIM);
            assertThat(event.duration()).isGreaterThan(THRESHOLD);
            assertThat(event.worker()).isEmpty();
            RunningCall call = event.call().orElseThrow();
            assertThat(call.threadName()).isEqualTo("slow-feed");
            assertThat(call.key()).containsSame(key);
            assertThat(call.stack())
                    .extracting(StackTraceElement::getMethodName)
                    .contains("hold");
            letPass(THRESHOLD.multipliedBy(2));
            assertThat(recorder.ids()).containsExactly(0L);
            Await.parked(recorder.deliveries().get(0).thread());

            snag.release();
            owner.join();
            behind.join();
        }
        Ids.assertEachOnce(recorder.ids(), 200);
        assertThat(recorder.deliveries()).allMatch(delivery -> delivery.sequence() == delivery.id());
        assertThat(events.kinds()).containsExactly(Kind.OPEN_CLAIM);
    }

    @Test
    void onlyTheClaimAtTheFrontIsBlamed() {
        try (WorkerPool pool = watched(recorder, events).start();
                Producer one = pool.newProducer();
                Producer other = pool.newProducer()) {
            Claim front = other.claim(pool.key("trades", "FRONT"), Payloads.SMALL);
            Claim back = one.claim(pool.key("trades", "BACK"), Payloads.SMALL);
            pool.submit(anyKey(pool), Payloads.of(1));
            events.await(Kind.OPEN_CLAIM);
            front.abort();
            events.await(Kind.OPEN_CLAIM, 2);
            Payloads.write(back, 0).commit();
        }
        assertThat(events.all(Kind.OPEN_CLAIM))
                .extracting(
                        event -> event.call().orElseThrow().key().orElseThrow().symbol())
                .containsExactly("FRONT", "BACK");
        assertThat(recorder.ids()).containsExactly(0L, 1L);
    }

    @ParameterizedTest
    @CsvSource({"SPSC, 1", "MPSC, 1", "SPMC, 2", "MPMC, 2"})
    void aDeadThreadsClaimIsAbortedAndTrafficResumes(RingMode mode, int workers) {
        WorkerPool pool = shardOf(workers, mode, recorder).start();
        Key key = anyKey(pool);
        try (pool) {
            claimAndDie(pool, key);
            Background.run("feed", () -> submitIds(pool, key, 500)).join();
        }
        Ids.assertEachOnce(recorder.ids(), 500);
        assertThat(pool.metrics().submitted()).isEqualTo(500);
        assertThat(events.kinds()).containsExactly(Kind.CLAIM_ABORTED);
        RunningCall call = events.await(Kind.CLAIM_ABORTED).call().orElseThrow();
        assertThat(call.threadName()).isEqualTo("careless-feed");
        assertThat(call.key()).containsSame(key);
    }

    @ParameterizedTest
    @EnumSource(names = {"SPSC", "MPSC"})
    void aDeadThreadsClaimIsFoundInARingThatWasReplaced(RingMode mode) {
        var snag = new Snag(recorder, 1_000);
        try (WorkerPool pool =
                        shardOf(1, mode, snag).errorHandler(new Failures()).start();
                snag) {
            Key key = anyKey(pool);
            Background.run("first-feed", () -> pool.submit(key, Payloads.of(1_000)))
                    .join();
            claimAndDie(pool, key);
            Background.run("feed", () -> submitIds(pool, key, 500)).join();
        }
        Ids.assertInOrder(recorder.ids(), 500);
        assertThat(events.kinds()).containsExactlyInAnyOrder(Kind.STALL, Kind.RESTART, Kind.CLAIM_ABORTED);
    }

    @Test
    void aClaimLeftOpenByAWorkerThatDiedIsAborted() {
        var self = new AtomicReference<WorkerPool>();
        FrameHandler handler = frame -> {
            if (frame.length() == 0) {
                Payloads.write(self.get().newProducer().claim(frame.key(), Payloads.SMALL), 9_999);
                throw new LinkageError("fatal");
            }
            recorder.onFrame(frame);
        };
        try (WorkerPool pool =
                watched(handler, events).errorHandler(new Failures()).start()) {
            self.set(pool);
            pool.submit(anyKey(pool), new byte[0]);
            events.await(Kind.RESTART);
            Background.run("feed", () -> submitIds(pool, anyKey(pool), 500)).join();
        }
        Ids.assertInOrder(recorder.ids(), 500);
        assertThat(events.kinds()).containsExactlyInAnyOrder(Kind.RESTART, Kind.CLAIM_ABORTED);
    }
}
