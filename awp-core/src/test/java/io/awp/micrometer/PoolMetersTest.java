package io.awp.micrometer;

import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolMetrics;
import io.awp.RejectedException.Reason;
import io.awp.ThreadlessPool;
import io.awp.Timing;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Stalls;
import io.awp.testing.Workers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PoolMetersTest {
    private final MockClock clock = new MockClock();
    private final MeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);

    @Test
    void metersShowThePoolAndOutliveACollection() {
        try (ThreadlessPool pool =
                tiny(frame -> {}).name("md").workers(2).maxKeys(7).startThreadless()) {
            new PoolMeters(pool).bindTo(registry);
            System.gc();
            pool.key("trades", "BTCUSDT");
            submitIds(pool, pool.keyForShard(1), 5);
            pool.drain();
            int queued = 0;
            while (pool.trySubmit(pool.keyForShard(0), Payloads.of(queued))) {
                queued++;
            }
            Pools.assertRejected(Reason.SELF_WAIT, () -> pool.submit(pool.keyForShard(0), new byte[Pools.LARGEST]));

            assertThat(value("awp.processed", "pool", "md", "worker", "1")).isEqualTo(5);
            assertThat(value("awp.processed", "worker", "0")).isZero();
            assertThat(value("awp.submitted", "shard", "1")).isEqualTo(5);
            assertThat(value("awp.depth", "shard", "0")).isEqualTo(queued);
            assertThat(value("awp.ring.bytes", "shard", "0")).isEqualTo(Pools.TINY_RING);
            assertThat(value("awp.shard.open", "shard", "0")).isOne();
            assertThat(value("awp.rejections", "reason", "full")).isOne();
            assertThat(value("awp.rejections", "reason", "self_wait")).isOne();
            assertThat(value("awp.rejections", "reason", "closed")).isZero();
            assertThat(value("awp.keys")).isOne();
            assertThat(value("awp.max.keys")).isEqualTo(7);
            assertThat(value("awp.since.progress", "worker", "0")).isNotNegative();
            assertThat(registry.getMeters()).allSatisfy(meter -> {
                assertThat(meter.getId().getName()).startsWith("awp.");
                assertThat(meter.getId().getTags())
                        .extracting(Tag::getKey)
                        .contains("pool")
                        .isSubsetOf("pool", "shard", "worker", "reason", "percentile");
            });
        }
    }

    @Test
    void theMetersOfOneScrapeShareASnapshot() {
        try (ThreadlessPool pool = tiny(frame -> {}).startThreadless()) {
            new PoolMeters(pool).bindTo(registry);
            assertThat(value("awp.submitted")).isZero();
            submitIds(pool, pool.keyForShard(0), 3);
            pool.drain();
            assertThat(value("awp.processed")).isZero();
            clock.add(Duration.ofMillis(100));
            assertThat(value("awp.processed")).isEqualTo(3);
        }
    }

    @Test
    void readsWithoutAPauseStillGetANewSnapshotEachSecond() {
        try (WorkerPool pool = tiny(frame -> {}).startThreadless()) {
            Readings readings = new Readings(pool::metrics, clock);
            PoolMetrics first = readings.current();
            for (int i = 0; i < 19; i++) {
                clock.add(Duration.ofMillis(50));
                assertThat(readings.current()).isSameAs(first);
            }
            clock.add(Duration.ofMillis(50));
            assertThat(readings.current()).isNotSameAs(first);
        }
    }

    @Test
    void aSlowCallShowsForAMinuteAndIsThenForgotten() {
        try (ThreadlessPool pool = tiny(frame -> Stalls.letPass(Duration.ofMillis(5)))
                .timing(Timing.EVERY_FRAME)
                .startThreadless()) {
            new PoolMeters(pool).bindTo(registry);
            submitIds(pool, pool.keyForShard(0), 1);
            pool.drain();
            for (int seconds = 5; seconds <= 60; seconds += 5) {
                clock.add(5, TimeUnit.SECONDS);
                assertThat(value("awp.handler.time", "percentile", "99")).isBetween(0.005, 30.0);
                assertThat(value("awp.handler.time.max")).isBetween(0.005, 30.0);
            }
            clock.add(15, TimeUnit.SECONDS);
            assertThat(value("awp.handler.time.max")).isNaN();
            assertThat(value("awp.processed")).isOne();
        }
    }

    @Test
    void metersShowTheThreadsAndTheMoves() {
        try (WorkerPool pool = Workers.sharing(3, 2, frame -> Stalls.letPass(Duration.ofMillis(10)))
                .start()) {
            pool.moveWorker(2, 1);
            submitIds(pool, pool.keyForShard(2), 2);
            Await.parked(Workers.threadOf(pool, 2));

            new PoolMeters(pool).bindTo(registry);

            assertThat(value("awp.moves", "worker", "2")).isOne();
            assertThat(value("awp.moves", "worker", "0")).isZero();
            assertThat(value("awp.worker.thread", "worker", "2")).isOne();
            assertThat(value("awp.worker.busy", "worker", "2")).isBetween(0.02, 30.0);
            assertThat(value("awp.thread.workers", "thread", "0")).isOne();
            assertThat(value("awp.thread.workers", "thread", "1")).isEqualTo(2);
            assertThat(value("awp.thread.busy", "thread", "1")).isBetween(0.02, 30.0);
            assertThat(value("awp.thread.busy.share", "thread", "1")).isBetween(0.0, 1.0);
        }
    }

    @Test
    void theRegistryLetsAClosedPoolGo() {
        WeakReference<WorkerPool> closed = bindUseAndClose();

        Await.until("the closed pool is collected", () -> {
            System.gc();
            return closed.refersTo(null);
        });

        clock.add(Duration.ofSeconds(1));
        assertThat(value("awp.processed")).isEqualTo(3);
        assertThat(value("awp.shard.open")).isNaN();
    }

    private WeakReference<WorkerPool> bindUseAndClose() {
        WorkerPool pool = tiny(frame -> {}).timing(Timing.EVERY_FRAME).start();
        new PoolMeters(pool).bindTo(registry);
        submitIds(pool, pool.key("trades", "BTCUSDT"), 3);
        pool.close();
        assertThat(value("awp.processed")).isEqualTo(3);
        return new WeakReference<>(pool);
    }

    @Test
    void aPoolTakesOverTheMetersOfAnEarlierOneOfItsName() {
        try (ThreadlessPool other = tiny(frame -> {}).name("other").startThreadless()) {
            new PoolMeters(other).bindTo(registry);
            try (ThreadlessPool first = tiny(frame -> {}).name("md").workers(2).startThreadless()) {
                new PoolMeters(first).bindTo(registry);
            }
            try (ThreadlessPool second = tiny(frame -> {}).name("md").startThreadless()) {
                new PoolMeters(second).bindTo(registry);
                submitIds(second, second.keyForShard(0), 2);

                assertThat(value("awp.submitted", "pool", "md", "shard", "0")).isEqualTo(2);
                assertThat(registry.find("awp.submitted").tag("pool", "md").meters())
                        .hasSize(1);
                assertThat(value("awp.submitted", "pool", "other")).isZero();
            }
        }
    }

    private double value(String name, String... tags) {
        return registry.get(name).tags(tags).meter().measure().iterator().next().getValue();
    }
}
