package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.RejectedException.Reason;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Threading;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shutdowns in which every call returns. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "POLLED_NEIGHBOURS"})
class DrainTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final Threading threading;

    DrainTest(Threading threading) {
        this.threading = threading;
    }

    @Test
    void aShutdownDrainsEveryShardAndAccountsForIt() {
        try (WorkerPool pool = threading
                        .tiny(gate)
                        .name("draining")
                        .workers(2)
                        .handler(gate)
                        .start();
                gate) {
            submitIds(pool, pool.keyForShard(0), 10);
            submitIds(pool, pool.keyForShard(1), 5);
            pool.requestShutdown(PATIENCE);
            assertRejected(Reason.CLOSED, () -> pool.submit(anyKey(pool), Payloads.of(99)));
            assertThat(pool.metrics().shards()).extracting(ShardMetrics::state).containsOnly(ShardMetrics.State.CLOSED);

            gate.open();
            ShutdownReport report = pool.shutdown(PATIENCE);

            assertThat(recorder.count()).isEqualTo(15);
            assertThat(report.isClean()).isTrue();
            assertThat(report.processed()).isEqualTo(15);
            assertThat(report.runningCalls()).isEmpty();
            assertThat(report.duration()).isPositive().isLessThan(PATIENCE);
            assertThat(report.shards())
                    .extracting(
                            ShardReport::index,
                            ShardReport::submitted,
                            ShardReport::processed,
                            ShardReport::unprocessed)
                    .containsExactly(tuple(0, 10L, 10L, 0L), tuple(1, 5L, 5L, 0L));
            assertThat(threadsOf("draining")).isEmpty();
        }
    }

    @Test
    void allCallersGetOneReportAndAnInterruptDoesNotCutTheWaitShort() {
        try (WorkerPool pool = threading.tiny(gate).start();
                gate) {
            int backlog = fill(pool, anyKey(pool), gate);
            var first = Background.call("first", () -> {
                Thread.currentThread().interrupt();
                ShutdownReport report = pool.shutdown(PATIENCE);
                assertThat(Thread.currentThread().isInterrupted()).isTrue();
                return report;
            });
            first.awaitParked();
            var hasty =
                    Background.call("hasty", () -> pool.shutdown(Duration.ZERO)).awaitParked();

            gate.open();
            assertThat(first.join()).isSameAs(hasty.join()).isSameAs(pool.shutdown(Duration.ZERO));
            assertThat(first.join().processed()).isEqualTo(backlog);
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aClaimThatWasOpenMayBeCommittedDuringTheDrain(RingMode mode) {
        try (WorkerPool pool = threading.tiny(recorder).ringMode(mode).start();
                Producer producer = pool.newProducer()) {
            Claim claim = producer.claim(anyKey(pool), 64);
            pool.submit(anyKey(pool), Payloads.of(1));
            var shutdown =
                    Background.call("shutdown", () -> pool.shutdown(PATIENCE)).awaitParked();

            Payloads.write(claim, 0).commit();
            assertThat(shutdown.join().isClean()).isTrue();
            assertThat(shutdown.join().submitted()).isEqualTo(2);
        }
        Ids.assertInOrder(recorder.ids(), 2);
    }

    @Test
    void aHandlerMayCloseItsOwnPool() {
        var self = new AtomicReference<WorkerPool>();
        var closing = new Gate(frame -> {
            self.get().close();
            recorder.onFrame(frame);
        });
        try (WorkerPool pool = threading.tiny(closing).start();
                closing) {
            self.set(pool);
            submitIds(pool, anyKey(pool), 5);
            closing.open();
            recorder.awaitCount(5);
            assertRejected(Reason.CLOSED, () -> pool.submit(anyKey(pool), Payloads.of(99)));
            assertThat(pool.shutdown(PATIENCE).isClean()).isTrue();
        }
    }

    @Test
    void aHaltFinishesTheRunningCallAndReportsTheBacklog() {
        try (WorkerPool pool = threading.tiny(gate).start();
                gate) {
            int frames = fill(pool, anyKey(pool), gate);
            var halt = Background.call("halt", () -> pool.halt(PATIENCE)).awaitParked();
            gate.open();
            ShutdownReport report = halt.join();

            assertThat(recorder.ids()).containsExactly(0L);
            assertThat(report.isClean()).isFalse();
            assertThat(report.unprocessed()).isEqualTo(frames - 1);
            assertThat(report.shards().get(0).unprocessedFrames())
                    .extracting(Payloads::idOf)
                    .isEqualTo(Ids.upTo(frames).subList(1, frames));
        }
    }
}
