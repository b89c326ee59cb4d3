package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.awaitNoThreads;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a report's leftover frames hold, and that they can be resent. */
class UnprocessedFramesTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aBacklogThatWrapsTheRingKeepsItsOrderBytesKeysAndFlags(RingMode mode) {
        int handled = 100;
        int total = handled + 12;
        try (WorkerPool pool = quiet(gate).ringMode(mode).timestamps(true).start();
                Producer producer = pool.newProducer();
                gate) {
            long start = System.nanoTime();
            gate.allow(handled);
            for (int id = 0; id < total; id++) {
                Key key = pool.key("trades", symbol(id));
                Payloads.write(producer.claim(key, 200), id).flags(~id).commit();
                producer.claim(key, 8).abort();
            }
            gate.awaitArrivals(handled + 1);
            ShutdownReport report = pool.halt(Duration.ZERO);
            gate.open();
            awaitNoThreads(pool);

            assertCounts(report, handled, 0, total - handled);
            assertThat(unprocessedIds(report)).isEqualTo(Ids.upTo(total).subList(handled, total));
            assertThat(report.shards().get(0).unprocessedFrames()).allSatisfy(frame -> {
                long id = Payloads.idOf(frame);
                assertThat(frame.sequence()).isEqualTo(id);
                assertThat(frame.flags()).isEqualTo(~id);
                assertThat(frame.submitNanos() - start).isBetween(0L, System.nanoTime() - start);
                assertThat(frame.asByteBuffer()).isEqualTo(ByteBuffer.wrap(Payloads.of(id, 200)));
            });
            assertResends(report, Ids.upTo(total).subList(handled, total));
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aBacklogSpansTheRingsThatARestartLeft(RingMode mode) {
        try (WorkerPool pool = quiet(gate)
                        .ringMode(mode)
                        .stallPolicy(StallPolicy.RESTART)
                        .stallThreshold(Duration.ofMillis(50))
                        .start();
                Producer first = pool.newProducer();
                Producer second = pool.newProducer();
                gate) {
            Claim stalls = first.claim(anyKey(pool), 64);
            // It keeps the new worker in the old ring, and out of any call.
            Claim open = second.claim(anyKey(pool), 64);
            submit(pool, 1, 10);
            Payloads.write(stalls, 0).commit();
            Await.until("frame 0 is given up", () -> pool.metrics().errors() == 1);
            submit(pool, 10, 20);
            ShutdownReport report = pool.shutdown(Duration.ZERO);

            assertRejected(Reason.CLOSED, open::commit);
            assertCounts(report, 0, 1, 19);
            assertThat(report.runningCalls()).extracting(RunningCall::activity).contains("abandoned handler");
            assertThat(report.shards().get(0).unprocessedFrames())
                    .allMatch(frame -> frame.sequence() == Payloads.idOf(frame));
            assertResends(report, Ids.upTo(20).subList(1, 20));
        }
    }

    @Test
    void aFailedShardKeepsTheFramesBehindTheFailure() {
        var cause = new IOException("the venue is down");
        var failing = new Gate(frame -> {
            if (Payloads.idOf(frame) == 3) {
                throw cause;
            }
        });
        try (WorkerPool pool =
                        quiet(failing).errorPolicy(ErrorPolicy.FAIL_SHARD).start();
                failing) {
            submit(pool, 0, 10);
            failing.open();
            Await.until("the shard fails", () -> pool.metrics().shards().get(0).state() == ShardMetrics.State.FAILED);
            ShutdownReport report = pool.shutdown(PATIENCE);

            assertCounts(report, 3, 0, 7);
            assertThat(report.isClean()).isFalse();
            assertThat(report.duration()).isLessThan(PATIENCE);
            assertThat(report.shards().get(0).failure()).containsSame(cause);
            assertThat(report.toString()).contains("the venue is down");
            assertResends(report, Ids.upTo(10).subList(3, 10));
        }
    }

    @Test
    void framesOfARetiredKeyKeepItsLabels() {
        try (WorkerPool pool = quiet(gate).start();
                gate) {
            submit(pool, 0, 3);
            gate.awaitArrivals(1);
            IntStream.range(0, 3).forEach(id -> pool.retire(pool.key("trades", symbol(id))));
            ShutdownReport report = pool.halt(Duration.ZERO);
            gate.open();
            awaitNoThreads(pool);
            IntStream.range(0, 3).forEach(id -> pool.key("depth", "other " + id));

            assertResends(report, Ids.upTo(3));
        }
    }

    @Test
    void aReportWithABacklogCanBeKeptInASet() {
        try (WorkerPool pool = quiet(gate).start();
                gate) {
            fill(pool, anyKey(pool), gate);
            Set<ShutdownReport> reports = new HashSet<>();
            reports.add(pool.halt(Duration.ZERO));
            reports.add(pool.halt(Duration.ZERO));
            assertThat(reports).hasSize(1);
        }
    }

    private static String symbol(long id) {
        return "S" + id % 3;
    }

    private static void submit(WorkerPool pool, int fromId, int toId) {
        for (int id = fromId; id < toId; id++) {
            pool.submit("trades", symbol(id), Payloads.of(id));
        }
    }

    /** Follows the runbook. */
    private static void assertResends(ShutdownReport report, List<Long> ids) {
        var resent = new Recorder();
        try (WorkerPool next = quiet(resent).start()) {
            for (ShardReport shard : report.shards()) {
                for (Frame frame : shard.unprocessedFrames()) {
                    next.submit(frame.key().feed(), frame.key().symbol(), frame.toByteArray());
                }
            }
        }
        assertThat(resent.ids()).isEqualTo(ids);
        assertThat(resent.deliveries()).allSatisfy(delivery -> {
            assertThat(delivery.key().feed()).isEqualTo("trades");
            assertThat(delivery.key().symbol()).isEqualTo(symbol(delivery.id()));
        });
    }
}
