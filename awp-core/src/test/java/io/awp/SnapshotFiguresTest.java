package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.TINY_RING;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.RejectedException.Reason;
import io.awp.WorkerMetrics.State;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each figure of a snapshot moves when it should, and only then. */
class SnapshotFiguresTest {
    private static final Duration PAUSE = Duration.ofMillis(20);

    @Test
    void theHighWaterMarkStaysAfterABacklogThatNoSnapshotSaw() {
        try (ThreadlessPool pool = tiny(frame -> {}).workers(2).startThreadless()) {
            Key key = pool.keyForShard(0);
            for (int id = 0; id < 200; id++) {
                pool.submit(key, Payloads.of(id, 48));
                pool.drain();
            }
            assertThat(shard(pool, 0).maxDepthBytes()).isEqualTo(64);
            for (int id = 0; id < 40; id++) {
                pool.submit(key, Payloads.of(id, 48));
            }
            pool.drain();
            assertThat(pool.metrics().shards())
                    .extracting(ShardMetrics::depthBytes, ShardMetrics::maxDepthBytes)
                    .containsExactly(tuple(0L, 40 * 64L), tuple(0L, 0L));
        }
    }

    @Test
    void onlyAProducerThatWaitsCountsAsBlocked() {
        var gate = new Gate(frame -> {});
        try (WorkerPool pool = tiny(gate).workers(2).start();
                gate) {
            Key key = pool.keyForShard(0);
            int next = fill(pool, key, gate);
            assertThat(shard(pool, 0).producerBlocks()).isZero();
            assertThat(shard(pool, 0).blockedTime()).isZero();
            assertThat(shard(pool, 0).maxDepthBytes()).isEqualTo(TINY_RING);
            assertThat(pool.metrics().fullRejections()).isOne();

            assertThat(pool.trySubmit(key, Payloads.of(next), PAUSE)).isFalse();
            var feed = Background.run("feed", () -> pool.submit(key, Payloads.of(next)))
                    .awaitParked();
            Stalls.letPass(PAUSE);
            gate.open();
            feed.join();
            assertThat(shard(pool, 0).producerBlocks()).isEqualTo(2);
            assertThat(shard(pool, 0).blockedTime()).isBetween(PAUSE.multipliedBy(2), PATIENCE);
            assertThat(pool.metrics().fullRejections()).isEqualTo(2);
            assertThat(shard(pool, 1).producerBlocks()).isZero();
        }
    }

    @Test
    void aFrameWakesOnlyItsOwnParkedWorker() {
        try (WorkerPool pool = tiny(frame -> {}).workers(2).start()) {
            awaitState(pool, 0, State.PARKED);
            awaitState(pool, 1, State.PARKED);
            WorkerMetrics before = worker(pool, 0);
            assertThat(before.parks()).isPositive();
            assertThat(before.wakeups()).isZero();
            submitIds(pool, pool.keyForShard(0), 1);
            Await.until("it parks again", () -> worker(pool, 0).parks() > before.parks());
            assertThat(pool.metrics().workers())
                    .extracting(WorkerMetrics::wakeups)
                    .containsExactly(1L, 0L);
        }
    }

    @Test
    void aYieldingWorkerIsIdleAndNeverParks() {
        try (WorkerPool pool =
                tiny(frame -> {}).waitStrategy(WaitStrategy.yielding()).start()) {
            submitIds(pool, anyKey(pool), 10);
            awaitState(pool, 0, State.IDLE);
            assertThat(worker(pool, 0).parks()).isZero();
            assertThat(worker(pool, 0).wakeups()).isZero();
            assertThat(worker(pool, 0).cpu()).isEmpty();
        }
    }

    @Test
    void aCallIsBusyThenStalledAndItsWorkerEndsStopped() {
        var gate = new Gate(frame -> {});
        try (WorkerPool pool = tiny(gate).start();
                gate) {
            submitIds(pool, anyKey(pool), 1);
            gate.awaitArrivals(1);
            assertThat(worker(pool, 0).state()).isEqualTo(State.BUSY);
            assertThat(pool.metrics().stalls()).isZero();
        }
        var stuck = new Gate(frame -> {});
        try (WorkerPool pool = Stalls.watched(stuck, event -> {})
                        .stallPolicy(StallPolicy.QUARANTINE)
                        .start();
                stuck) {
            submitIds(pool, anyKey(pool), 1);
            awaitState(pool, 0, State.STALLED);
            Await.until("the quarantine", () -> shard(pool, 0).state() == ShardMetrics.State.QUARANTINED);
            assertRejected(Reason.QUARANTINED, () -> submitIds(pool, anyKey(pool), 1));
            assertRejections(pool, Map.of(Reason.QUARANTINED, 1L));
            assertThat(worker(pool, 0).stalls()).isOne();
            stuck.open();
            awaitState(pool, 0, State.PARKED);
            assertThat(shard(pool, 0).state()).isEqualTo(ShardMetrics.State.OPEN);
            pool.close();
            assertThat(worker(pool, 0).state()).isEqualTo(State.STOPPED);
            assertThat(shard(pool, 0).state()).isEqualTo(ShardMetrics.State.CLOSED);
        }
    }

    @Test
    void timeSinceProgressRestartsOnlyForTheWorkerThatFinishedAFrame() {
        try (WorkerPool pool = tiny(frame -> {}).workers(2).start()) {
            Stalls.letPass(PAUSE);
            long sent = System.nanoTime();
            submitIds(pool, pool.keyForShard(0), 1);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(worker(pool, 0).sinceProgress()).isLessThanOrEqualTo(Duration.ofNanos(System.nanoTime() - sent));
            assertThat(worker(pool, 1).sinceProgress()).isGreaterThanOrEqualTo(PAUSE);
            Stalls.letPass(PAUSE);
            assertThat(worker(pool, 0).sinceProgress()).isGreaterThanOrEqualTo(PAUSE);
        }
    }

    @Test
    void refusalsAreCountedByReason() {
        var gate = new Gate(frame -> {
            throw new IOException();
        });
        try (WorkerPool pool = tiny(gate)
                        .errorPolicy(ErrorPolicy.FAIL_SHARD)
                        .errorHandler((frame, error) -> {})
                        .listener(event -> {})
                        .workers(2)
                        .start();
                gate) {
            Key key = pool.keyForShard(0);
            fill(pool, key, gate);
            assertRejections(pool, Map.of());
            Thread.currentThread().interrupt();
            assertRejected(Reason.INTERRUPTED, () -> submitIds(pool, key, 1));
            assertThat(Thread.interrupted()).isTrue();
            gate.open();
            Await.until("the shard fails", () -> shard(pool, 0).state() == ShardMetrics.State.FAILED);
            for (int i = 0; i < 2; i++) {
                assertRejected(Reason.SHARD_FAILED, () -> submitIds(pool, key, 1));
            }
            pool.shutdown(PATIENCE);
            for (int i = 0; i < 3; i++) {
                assertRejected(Reason.CLOSED, () -> submitIds(pool, pool.keyForShard(1), 1));
            }
            assertRejections(pool, Map.of(Reason.INTERRUPTED, 1L, Reason.SHARD_FAILED, 2L, Reason.CLOSED, 3L));
        }
    }

    @Test
    void aKeyCountsUntilItsRetirementEnds() {
        try (ThreadlessPool pool = tiny(frame -> {}).maxKeys(5).startThreadless()) {
            submitIds(pool, pool.keyForHash(1), 1);
            assertThat(pool.metrics().keyCount()).isZero();
            pool.key("trades", "ETHUSDT");
            pool.retire(anyKey(pool));
            assertThat(pool.metrics().keyCount()).isEqualTo(2);
            pool.drain();
            assertThat(pool.metrics().keyCount()).isOne();
            assertThat(pool.metrics().maxKeys()).isEqualTo(5);
        }
    }

    @Test
    void skewRunsFromOneToTheNumberOfShards() {
        try (ThreadlessPool pool = tiny(frame -> {}).workers(2).startThreadless()) {
            assertThat(pool.metrics().skew()).isOne();
            submitIds(pool, pool.keyForShard(0), 6);
            assertThat(pool.metrics().skew()).isEqualTo(2);
            submitIds(pool, pool.keyForShard(1), 2);
            assertThat(pool.metrics().skew()).isEqualTo(1.5);
            submitIds(pool, pool.keyForShard(1), 4);
            assertThat(pool.metrics().skew()).isOne();
        }
    }

    @Test
    void aSnapshotNeverChanges() {
        try (ThreadlessPool pool = tiny(frame -> {}).timing(Timing.EVERY_FRAME).startThreadless()) {
            submitIds(pool, anyKey(pool), 3);
            pool.drain();
            PoolMetrics first = pool.metrics();
            String table = first.toString();
            for (int round = 0; round < 3; round++) {
                submitIds(pool, pool.keyForShard(0), 5);
                pool.drain();
                assertThat(pool.metrics()
                                .handlerTime()
                                .since(first.handlerTime())
                                .count())
                        .isEqualTo(5L * (round + 1));
            }
            assertThat(first).hasToString(table);
            assertThat(first.handlerTime().count()).isEqualTo(3);
            assertThat(first.workers()).isUnmodifiable();
            assertThat(first.shards()).isUnmodifiable();
            assertThat(first.shards().get(0).hotKeys()).isUnmodifiable();
        }
    }

    @Test
    void theDumpHasTheTableAndTheStackOfAStuckCall() {
        var snag = new Snag(frame -> {}, 2_000);
        try (WorkerPool pool = tiny(snag)
                        .name("md")
                        .workers(2)
                        .timing(Timing.EVERY_FRAME)
                        .start();
                snag) {
            submitIds(pool, anyKey(pool), 2_003);
            Thread stuck = snag.awaitHeld(1);
            List<String> table = pool.metrics().toString().lines().toList();
            assertThat(table).hasSize(5);
            assertThat(table.get(0)).contains("md", "2,003 submitted", "2,000 processed");
            assertThat(table.get(3 + anyKey(pool).shard())).contains("BUSY", "2,000", "BTCUSDT");
            assertThat(pool.dump()).contains(table.get(0), "worker 0", "worker 1", stuck.getName(), "Snag.hold");
            snag.release();
            pool.close();
            assertThat(pool.dump()).contains("STOPPED").doesNotContain("\tat ");
        }
    }

    private static void assertRejections(WorkerPool pool, Map<Reason, Long> expected) {
        PoolMetrics metrics = pool.metrics();
        for (Reason reason : Reason.values()) {
            assertThat(metrics.rejections(reason)).as("%s", reason).isEqualTo(expected.getOrDefault(reason, 0L));
        }
    }

    private static void awaitState(WorkerPool pool, int index, State state) {
        Await.until(
                "worker " + index + " is " + state, () -> worker(pool, index).state() == state);
    }

    private static WorkerMetrics worker(WorkerPool pool, int index) {
        return pool.metrics().workers().get(index);
    }

    private static ShardMetrics shard(WorkerPool pool, int index) {
        return pool.metrics().shards().get(index);
    }
}
