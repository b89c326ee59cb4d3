package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.awaitClosed;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.RejectedException.Reason;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Threading;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shutdowns that do not drain. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "POLLED_NEIGHBOURS"})
class HaltTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final Threading threading;

    HaltTest(Threading threading) {
        this.threading = threading;
    }

    @Test
    void haltingAnIdlePoolIsCleanAndJoinsItsThreads() {
        try (WorkerPool pool =
                threading.quiet(recorder).name("halted").workers(4).start()) {
            submitIds(pool, anyKey(pool), 5);
            recorder.awaitCount(5);
            ShutdownReport report = pool.halt(PATIENCE);

            assertThat(threadsOf("halted")).isEmpty();
            assertThat(report.isClean()).isTrue();
            assertThat(report.duration()).isLessThan(PATIENCE);
            assertCounts(report, 5, 0, 0);
            assertRejected(Reason.CLOSED, () -> pool.submit(anyKey(pool), Payloads.of(5)));
        }
    }

    @Test
    void aHaltFreesBlockedProducersWhileACallStillRuns() {
        try (WorkerPool pool = threading.quiet(gate).start();
                gate) {
            int backlog = fill(pool, anyKey(pool), gate);
            var feeds = Background.runMany("feed", 8, i -> pool.submit(anyKey(pool), Payloads.of(backlog + i)));
            feeds.forEach(Background::awaitParked);
            var halt = Background.call("halt", () -> pool.halt(PATIENCE));
            feeds.forEach(feed -> assertRejected(Reason.CLOSED, feed::join));

            gate.open();
            assertCounts(halt.join(), 1, 0, backlog - 1);
            assertThat(halt.join().runningCalls()).isEmpty();
        }
    }

    @Test
    void aHaltCutsADrainShort() {
        try (WorkerPool pool = threading.quiet(gate).start();
                gate) {
            submitIds(pool, anyKey(pool), 10);
            var drain = Background.call("drain", () -> pool.shutdown(PATIENCE));
            awaitClosed(pool);
            gate.allow(3);
            gate.awaitArrivals(4);
            var halt = Background.call("halt", () -> pool.halt(Duration.ZERO)).awaitParked();

            gate.open();
            assertThat(halt.join()).isSameAs(drain.join());
            assertCounts(halt.join(), 4, 0, 6);
            Ids.assertInOrder(recorder.ids(), 4);
        }
    }

    @Test
    void aLaterShutdownDoesNotTurnAHaltIntoADrain() {
        try (WorkerPool pool = threading.quiet(gate).start();
                gate) {
            int backlog = fill(pool, anyKey(pool), gate);
            var halt = Background.call("halt", () -> pool.halt(PATIENCE));
            awaitClosed(pool);
            pool.requestShutdown(PATIENCE);

            gate.open();
            assertCounts(halt.join(), 1, 0, backlog - 1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SPMC", "MPMC"})
    void everyStuckWorkerOfASharedRingIsNamedAndItsFrameListedFirst(RingMode mode) {
        try (WorkerPool pool = threading
                        .withShardOf(3, threading.quiet(gate))
                        .ringMode(mode)
                        .start();
                gate) {
            submitIds(pool, anyKey(pool), 12);
            gate.awaitArrivals(3);
            gate.allow(4);
            gate.awaitArrivals(7);
            ShutdownReport report = pool.halt(Duration.ZERO);

            assertCounts(report, 4, 0, 8);
            assertThat(report.runningCalls()).hasSize(3);
            assertThat(unprocessedIds(report))
                    .containsExactlyElementsOf(Ids.upTo(12).stream()
                            .filter(id -> !recorder.ids().contains(id))
                            .toList());
            assertThat(report.shards().get(0).unprocessedFrames())
                    .allMatch(frame -> frame.sequence() == Payloads.idOf(frame));
        }
    }
}
