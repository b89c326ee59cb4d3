package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Stalls.GRACE;
import static io.awp.testing.Stalls.THRESHOLD;
import static io.awp.testing.Stalls.letPass;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.ShardMetrics.State;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import io.awp.testing.Threading;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What counts as a stall, how it is reported, and the two policies that never abandon a call. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "POLLED_NEIGHBOURS"})
class StallTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Snag snag = new Snag(recorder, 0);
    private final Threading threading;

    StallTest(Threading threading) {
        this.threading = threading;
    }

    @ParameterizedTest
    @EnumSource(StallPolicy.class)
    void aStallIsReportedWithItsCulpritWhileOtherShardsFlow(StallPolicy policy) {
        var other = new Recorder();
        try (WorkerPool pool = threading
                        .watched(snag, events)
                        .workers(2)
                        .handlerFactory(worker -> worker.shard() == 1 ? snag : other)
                        .stallPolicy(policy)
                        .stallGrace(PATIENCE)
                        .start();
                snag) {
            Key key = pool.keyForShard(1);
            submitIds(pool, key, 1);
            Thread stuck = snag.awaitHeld(1);

            PoolEvent stall = events.await(Kind.STALL);
            assertThat(stall.shard()).isEqualTo(1);
            assertThat(stall.worker()).hasValue(1);
            assertThat(stall.duration()).isGreaterThan(THRESHOLD);
            RunningCall call = stall.call().orElseThrow();
            assertThat(call.activity()).isEqualTo("handler");
            assertThat(call.key()).containsSame(key);
            assertThat(call.threadName()).isEqualTo(stuck.getName());
            assertThat(call.stack())
                    .extracting(StackTraceElement::getMethodName)
                    .contains("hold");
            assertThat(stall.toString()).contains("STALL", "shard 1", pool.name(), key.toString(), "Snag.hold");

            submitIds(pool, pool.keyForShard(0), 1_000);
            other.awaitCount(1_000);
            assertThat(pool.metrics().workers())
                    .extracting(WorkerMetrics::stalls)
                    .containsExactly(0L, 1L);
        }
        Ids.assertInOrder(other.ids(), 1_000);
    }

    @ParameterizedTest
    @EnumSource(names = {"SPSC", "MPMC"})
    void reportLeavesTheCallAndItsBlockedProducerAlone(RingMode mode) {
        WorkerPool pool = threading
                .watched(snag, events)
                .ringMode(mode)
                .stallPolicy(StallPolicy.REPORT)
                .start();
        try (pool;
                snag) {
            var feed = Background.run("feed", () -> submitIds(pool, anyKey(pool), 500));
            events.await(Kind.STALL);
            letPass(THRESHOLD.multipliedBy(2));
            assertThat(feed.isDone()).isFalse();
            assertThat(recorder.count()).isZero();

            snag.release();
            feed.join();
        }
        assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(0, false, false));
        assertThat(recorder.ids()).isEqualTo(Ids.upTo(500).subList(1, 500));
        assertThat(events.kinds()).containsExactly(Kind.STALL, Kind.RECOVERY);
        assertThat(events.await(Kind.RECOVERY).duration())
                .isGreaterThan(events.await(Kind.STALL).duration());
        assertThat(pool.metrics())
                .extracting(PoolMetrics::processed, PoolMetrics::stalls, PoolMetrics::restarts)
                .containsExactly(500L, 1L, 0L);
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void quarantineRefusesFramesUntilTheCallReturns(RingMode mode) {
        WorkerPool pool = threading
                .watched(snag, events)
                .ringMode(mode)
                .stallPolicy(StallPolicy.QUARANTINE)
                .start();
        try (pool;
                snag) {
            Key key = anyKey(pool);
            assertRejected(Reason.QUARANTINED, Background.run("feed", () -> submitIds(pool, key, 500))::join);
            letPass(GRACE.multipliedBy(4));
            assertRejected(Reason.QUARANTINED, () -> pool.trySubmit(key, Payloads.of(0)));
            assertThat(pool.metrics().shards().get(0).state()).isEqualTo(State.QUARANTINED);
            assertThat(recorder.count()).isZero();

            snag.release();
            events.await(Kind.RECOVERY);
            assertThat(pool.metrics().shards().get(0).state()).isEqualTo(State.OPEN);
            for (long id = pool.metrics().submitted(); id < 500; id++) {
                pool.submit(key, Payloads.of(id));
            }
        }
        assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(0, false, false));
        assertThat(recorder.ids()).isEqualTo(Ids.upTo(500).subList(1, 500));
        assertThat(events.kinds()).containsExactly(Kind.STALL, Kind.QUARANTINE, Kind.RECOVERY);
    }

    @Test
    void aSharedShardStaysQuarantinedUntilItsLastStalledCallReturns() {
        var second = new Snag(snag, 1);
        try (WorkerPool pool = threading
                        .withShardOf(2, threading.watched(second, events))
                        .ringMode(RingMode.MPMC)
                        .stallPolicy(StallPolicy.QUARANTINE)
                        .start();
                snag;
                second) {
            Key key = anyKey(pool);
            submitIds(pool, key, 2);
            events.await(Kind.QUARANTINE, 2);

            snag.release();
            events.await(Kind.RECOVERY);
            assertRejected(Reason.QUARANTINED, () -> pool.submit(key, Payloads.of(2)));

            second.release();
            events.await(Kind.RECOVERY, 2);
            pool.submit(key, Payloads.of(2));
        }
        assertThat(recorder.ids()).containsExactly(2L);
    }

    @Test
    void idlenessIsNoStallNorIsTheFrameAfterIt() {
        // The second strategy stays in one call for longer than the threshold.
        WaitStrategy dozing = WaitStrategy.idling(() -> new SleepingMillisIdleStrategy(2 * THRESHOLD.toMillis()));
        FrameHandler unhurried = frame -> {
            letPass(THRESHOLD.dividedBy(5));
            recorder.onFrame(frame);
        };
        try (WorkerPool parked = threading.watched(unhurried, events).start();
                WorkerPool asleep = threading
                        .watched(unhurried, events)
                        .waitStrategy(dozing)
                        .start()) {
            submitIds(parked, anyKey(parked), 1);
            letPass(THRESHOLD.multipliedBy(3));
            submitIds(parked, anyKey(parked), 1);
            submitIds(asleep, anyKey(asleep), 1);
            recorder.awaitCount(3);
        }
        assertThat(events.kinds()).isEmpty();
    }

    @Test
    void aLongRunOfShortCallsIsNoStall() {
        WorkerPool pool = threading
                .watched(frame -> letPass(THRESHOLD.dividedBy(10)), events)
                .start();
        try (pool) {
            submitIds(pool, anyKey(pool), 25);
        }
        assertThat(pool.metrics().processed()).isEqualTo(25);
        assertThat(events.kinds()).isEmpty();
    }

    @Test
    void withoutSupervisionStallsAndOpenClaimsGoUnnoticed() {
        try (WorkerPool pool = threading
                        .watched(snag, events)
                        .workers(2)
                        .handler(snag)
                        .supervised(false)
                        .start();
                snag;
                Producer producer = pool.newProducer();
                Claim claim = producer.claim(pool.keyForShard(1), Payloads.SMALL)) {
            submitIds(pool, pool.keyForShard(0), 1);
            snag.awaitHeld(1);
            letPass(THRESHOLD.multipliedBy(3));
            Payloads.write(claim, 1).commit();
        }
        assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(0, false, false));
        assertThat(recorder.ids()).containsExactly(1L);
        assertThat(events.kinds()).isEmpty();
    }
}
