package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.awaitClosed;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.RejectedException.Reason;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Claims that are still open when a shutdown begins. */
class LateClaimTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aCommitAfterTheReportThrowsAndTheFramesBehindItAreListed(RingMode mode) {
        try (WorkerPool pool = quiet(recorder).ringMode(mode).start();
                Producer producer = pool.newProducer()) {
            Claim claim = producer.claim(anyKey(pool), 200);
            submitIds(pool, anyKey(pool), 3);
            ShutdownReport report = pool.shutdown(Duration.ofMillis(20));

            assertRejected(Reason.CLOSED, Payloads.write(claim, 99)::commit);
            assertCounts(report, 0, 0, 3);
            Ids.assertInOrder(unprocessedIds(report), 3);
            assertThat(pool.metrics().submitted()).isEqualTo(3);
            assertThat(recorder.ids()).isEmpty();
            assertThatIllegalStateException().isThrownBy(() -> claim.putLong(0, 1));
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aCommitDuringAHaltIsListedAsUnprocessed(RingMode mode) {
        try (WorkerPool pool = quiet(gate).ringMode(mode).start();
                Producer producer = pool.newProducer();
                gate) {
            submitIds(pool, anyKey(pool), 1);
            gate.awaitArrivals(1);
            Claim claim = producer.claim(anyKey(pool), 64);
            var halt = Background.call("halt", () -> pool.halt(PATIENCE));
            awaitClosed(pool);
            Payloads.write(claim, 1).commit();

            gate.open();
            assertCounts(halt.join(), 1, 0, 1);
            assertThat(unprocessedIds(halt.join())).containsExactly(1L);
        }
    }

    @Test
    void aHaltDoesNotWaitForAClaimWhichMayStillBeAborted() {
        try (WorkerPool pool = quiet(recorder).start();
                Producer producer = pool.newProducer()) {
            Claim claim = producer.claim(anyKey(pool), 64);
            ShutdownReport report = pool.halt(PATIENCE);
            claim.abort();

            assertThat(report.duration()).isLessThan(PATIENCE);
            assertThat(report.isClean()).isTrue();
            assertCounts(report, 0, 0, 0);
        }
    }

    @Test
    void anAbortLetsTheDrainFinish() {
        try (WorkerPool pool = quiet(recorder).start();
                Producer producer = pool.newProducer()) {
            Claim claim = producer.claim(anyKey(pool), 64);
            submitIds(pool, anyKey(pool), 3);
            pool.requestShutdown(PATIENCE);
            claim.abort();

            assertCounts(pool.shutdown(PATIENCE), 3, 0, 0);
            Ids.assertInOrder(recorder.ids(), 3);
        }
    }
}
