package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Recorder;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a shutdown, or a wait for the backlog, says is true in awkward states too. */
class ShutdownFaultTest {
    @Test
    @Tag("large")
    void aShutdownThatRanOutOfHeapGivesATrueReportWhenRepeated() throws Exception {
        ForkedJvm.of(PassingShortage.class)
                .flags("-Xmx8m", "-XX:+UseSerialGC", "-XX:-UseTLAB")
                .run();
    }

    /** Gives the heap back a little at a time, so that each attempt gets further than the last. */
    static final class PassingShortage {
        private static final byte[][] RESERVE = new byte[4096][];
        private static volatile Object[] ballast;

        public static void main(String[] args) {
            // A class of the JDK whose initializer runs out of heap is lost for good, so the first run has room.
            shutDownStuckPool(false);
            shutDownStuckPool(true);
        }

        private static void shutDownStuckPool(boolean shortOfHeap) {
            var gate = new Gate(frame -> {});
            WorkerPool pool = quiet(gate).workers(3).start();
            submitIds(pool, pool.keyForShard(0), 1);
            submitIds(pool, pool.keyForShard(1), 10);
            gate.awaitArrivals(2);
            Arrays.setAll(RESERVE, i -> new byte[240]);
            Duration timeout = Duration.ZERO;
            if (shortOfHeap) {
                fillHeap();
            }

            ShutdownReport report = null;
            int failures = 0;
            for (int freed = 0; report == null; ) {
                try {
                    report = pool.shutdown(timeout);
                } catch (OutOfMemoryError e) {
                    failures++;
                    freed += 1 + freed / 4;
                    Arrays.fill(RESERVE, 0, freed, null);
                }
            }
            ballast = null;

            assertThat(failures > 0).as("whether an attempt failed").isEqualTo(shortOfHeap);
            assertCounts(report, 0, 0, 11);
            assertThat(report.runningCalls()).hasSize(2);
            // The idle worker may run out of heap while it stops, which fails its shard.
            Throwable ofIdle = report.shards().get(2).failure().orElse(null);
            assertThat(ofIdle == null || (shortOfHeap && ofIdle instanceof OutOfMemoryError))
                    .as("%s", report)
                    .isTrue();
            assertThat(report.shards()).extracting(ShardReport::isClean).containsExactly(false, false, ofIdle == null);
            assertThat(unprocessedIds(report)).containsExactly(0L, 0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
            assertThat(pool.shutdown(timeout)).isSameAs(report);
        }

        private static void fillHeap() {
            for (int size = 1 << 16; size > 0; ) {
                try {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                } catch (OutOfMemoryError e) {
                    size /= 4;
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThreadAsleepInAnIdleStrategyIsWokenAndDrainsCleanly(boolean supervised) {
        var recorder = new Recorder();
        var sleeper = new CompletableFuture<Thread>();
        WorkerPool pool = quiet(recorder)
                .supervised(supervised)
                .waitStrategy(WaitStrategy.idling(() -> {
                    sleeper.complete(Thread.currentThread());
                    return new SleepingMillisIdleStrategy(TimeUnit.HOURS.toMillis(1));
                }))
                .start();
        Thread thread = sleeper.join();
        Await.until("the strategy sleeps", () -> thread.getState() == Thread.State.TIMED_WAITING);
        submitIds(pool, anyKey(pool), 5);

        ShutdownReport report = pool.shutdown(PATIENCE);

        assertThat(report.isClean()).as("%s", report).isTrue();
        assertThat(report.duration()).isLessThan(PATIENCE);
        Ids.assertInOrder(recorder.ids(), 5);
    }

    @ParameterizedTest
    @EnumSource(names = {"SPSC", "MPSC"})
    void awaitHandledIsFalseOnAFailedShardWithAClaimOpen(RingMode mode) {
        var events = new EventLog();
        var gate = new Gate(frame -> {
            throw new LinkageError("bad frame");
        });
        WorkerPool pool = quiet(gate)
                .ringMode(mode)
                .errorPolicy(ErrorPolicy.RESTART)
                .restartBudget(0, PATIENCE)
                .listener(events)
                .start();
        try (pool;
                gate;
                Producer producer = pool.newProducer()) {
            submitIds(pool, anyKey(pool), 1);
            Claim claim = producer.claim(anyKey(pool), 8);
            gate.open();
            events.await(Kind.SHARD_FAILURE);
            Await.until("the frame has failed", () -> pool.metrics().errors() == 1);

            assertThat(pool.awaitHandled(PATIENCE)).isFalse();
            assertThat(pool.awaitHandled(Duration.ZERO)).isFalse();

            claim.abort();
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(pool.shutdown(PATIENCE).isClean()).isFalse();
        }
    }
}
