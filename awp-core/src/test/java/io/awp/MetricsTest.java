package io.awp;

import static io.awp.testing.Payloads.SMALL;
import static io.awp.testing.Pools.TINY_RING;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetricsTest {
    @Test
    void countersShowABacklogAndAreExactAtRest() {
        var gate = new Gate(frame -> {});
        try (WorkerPool pool = tiny(gate).workers(2).start();
                Producer producer = pool.newProducer();
                gate) {
            Key key = pool.keyForShard(1);
            submitIds(pool, key, 5);
            producer.claim(key, 64).abort();
            gate.allow(2);
            gate.awaitArrivals(3);

            PoolMetrics backlog = pool.metrics();
            assertThat(backlog.shards())
                    .extracting(ShardMetrics::index, ShardMetrics::submitted, ShardMetrics::depth)
                    .containsExactly(tuple(0, 0L, 0L), tuple(1, 5L, 3L));
            assertThat(backlog.shards().get(1).depthBytes()).isPositive();

            gate.open();
            pool.close();
            assertThat(pool.metrics().workers())
                    .extracting(WorkerMetrics::index, WorkerMetrics::shard, WorkerMetrics::processed)
                    .containsExactly(tuple(0, 0, 0L), tuple(1, 1, 5L));
            assertThat(backlog.processed()).as("a snapshot does not change").isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"SPSC,1,1", "MPSC,3,1", "SPMC,1,2", "MPMC,3,2"})
    void countersPolledUnderSaturationStaySane(RingMode mode, int producers, int workersPerShard) {
        int each = 30_000;
        FrameHandler failsSome = frame -> {
            if (frame.getLong(0) % 100 == 0) {
                throw new IOException();
            }
        };
        try (WorkerPool pool = tiny(failsSome)
                .ringMode(mode)
                .workers(workersPerShard)
                .workersPerShard(workersPerShard)
                .errorHandler((frame, error) -> {})
                .start()) {
            var feeds = Background.runMany("feed", producers, index -> submitWithAborts(pool, each));
            PoolMetrics earlier = pool.metrics();
            while (!feeds.stream().allMatch(Background::isDone)) {
                PoolMetrics now = pool.metrics();
                assertSane(earlier, now);
                earlier = now;
                Thread.yield();
            }
            feeds.forEach(Background::join);
            pool.close();

            PoolMetrics last = pool.metrics();
            long total = (long) producers * each;
            assertSane(earlier, last);
            assertThat(last)
                    .extracting(PoolMetrics::submitted, PoolMetrics::processed, PoolMetrics::errors)
                    .containsExactly(total, total - total / 100, total / 100);
            assertThat(last.shards().get(0).depth()).isZero();
            assertThat(last.shards().get(0).depthBytes()).isZero();
        }
    }

    private static void submitWithAborts(WorkerPool pool, int frames) {
        try (Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            for (int id = 0; id < frames; id++) {
                pool.submit(key, Payloads.of(id));
                if (id % 10 == 0) {
                    producer.claim(key, 100).abort();
                }
            }
        }
    }

    private static void assertSane(PoolMetrics earlier, PoolMetrics now) {
        assertThat(now.submitted()).as("submitted").isGreaterThanOrEqualTo(earlier.submitted());
        assertThat(now.processed()).as("processed").isGreaterThanOrEqualTo(earlier.processed());
        assertThat(now.errors()).as("errors").isGreaterThanOrEqualTo(earlier.errors());
        ShardMetrics shard = now.shards().get(0);
        assertThat(shard.depth()).as("depth").isBetween(0L, (long) TINY_RING / SMALL);
        assertThat(shard.depthBytes()).as("depthBytes").isBetween(0L, (long) TINY_RING);
    }
}
