package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Background;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Waiting for all that was accepted so far. */
class AwaitHandledTest {
    private static final Duration BRIEFLY = Duration.ofMillis(20);

    private final Recorder recorder = new Recorder();
    private final Snag snag = new Snag(recorder, 0);

    private static Background<Boolean> waiter(WorkerPool pool) {
        return Background.call("waiter", () -> pool.awaitHandled(PATIENCE)).awaitParked();
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 1", "4, 2"})
    void itWaitsForTheSlowestWorker(int workers, int perShard) {
        try (WorkerPool pool = quiet(snag)
                        .ringMode(RingMode.MPMC)
                        .workers(workers)
                        .workersPerShard(perShard)
                        .start();
                snag) {
            submitIds(pool, pool.keyForShard(pool.shardCount() - 1), 10);
            assertThat(pool.awaitHandled(Duration.ZERO)).isFalse();
            assertThat(pool.awaitHandled(BRIEFLY)).isFalse();
            var waiter = waiter(pool);
            snag.release();
            assertThat(waiter.join()).isTrue();
            assertThat(pool.metrics().processed()).isEqualTo(10);
        }
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aPoolAtRestNeedsNoTime(RingMode mode) {
        try (WorkerPool pool = tiny(recorder).ringMode(mode).start()) {
            assertThat(pool.awaitHandled(Duration.ZERO)).isTrue();
        }
    }

    @Test
    void effectsAreVisibleAfterEachWait() {
        long[] last = new long[1];
        try (WorkerPool pool = tiny(frame -> last[0] = Payloads.idOf(frame)).start()) {
            for (int id = 1; id < 1_000; id++) {
                pool.submit(anyKey(pool), Payloads.of(id));
                assertThat(pool.awaitHandled(PATIENCE)).isTrue();
                assertThat(last[0]).isEqualTo(id);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void anOpenClaimMustEnd(boolean closing, boolean commit) {
        try (WorkerPool pool = quiet(recorder).start();
                Producer producer = pool.newProducer()) {
            Claim claim = Payloads.write(producer.claim(anyKey(pool), Payloads.SMALL), 1);
            if (closing) {
                pool.requestShutdown(PATIENCE);
            }
            assertThat(pool.awaitHandled(BRIEFLY)).isFalse();
            var waiter = waiter(pool);
            if (commit) {
                claim.commit();
            } else {
                claim.abort();
            }
            assertThat(waiter.join()).isTrue();
            assertThat(recorder.count()).isEqualTo(commit ? 1 : 0);
        }
    }

    @Test
    void itOutlastsARestart() {
        var failures = new Failures();
        try (WorkerPool pool = watched(snag, event -> {}).errorHandler(failures).start();
                snag) {
            submitIds(pool, anyKey(pool), 10);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(recorder.count()).isEqualTo(9);
            assertThat(failures.all()).hasSize(1);
        }
    }

    @Test
    void itWorksDuringAndAfterADrain() {
        try (WorkerPool pool = quiet(snag).start();
                snag) {
            submitIds(pool, anyKey(pool), 10);
            var before = waiter(pool);
            pool.requestShutdown(PATIENCE);
            var during = waiter(pool);
            snag.release();
            assertThat(List.of(before.join(), during.join())).containsOnly(true);
            assertCounts(pool.shutdown(PATIENCE), 10, 0, 0);
            assertThat(pool.awaitHandled(Duration.ZERO)).isTrue();
        }
    }

    @Test
    void aFailedShardEndsTheWait() {
        var gate = new Gate(frame -> {
            throw new IOException("frame");
        });
        try (WorkerPool pool = quiet(gate).errorPolicy(ErrorPolicy.FAIL_SHARD).start();
                gate) {
            submitIds(pool, anyKey(pool), 3);
            var waiter = Background.call("waiter", () -> pool.awaitHandled(Duration.ofDays(1)))
                    .awaitParked();
            gate.open();
            assertThat(waiter.join()).isFalse();
            assertCounts(pool.shutdown(PATIENCE), 0, 0, 3);
            assertThat(pool.awaitHandled(PATIENCE)).isFalse();
        }
    }

    @Test
    void aLastFrameThatFailsIsWaitedFor() {
        try (WorkerPool pool = quiet(frame -> {
                            throw new IOException("frame");
                        })
                        .errorHandler((frame, error) -> snag.hold())
                        .start();
                snag) {
            submitIds(pool, anyKey(pool), 1);
            snag.awaitHeld(1);
            var waiter = waiter(pool);

            snag.release();

            assertThat(waiter.join()).isTrue();
        }
    }

    @Test
    void aRetirementSinceTheLastWaitIsWaitedFor() {
        var handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {}

            @Override
            public void onKeyRetired(Key key) {
                snag.hold();
            }
        };
        try (WorkerPool pool = quiet(handler).start();
                snag) {
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            pool.retire(anyKey(pool));
            var waiter = waiter(pool);
            snag.release();
            assertThat(waiter.join()).isTrue();
            assertThat(pool.metrics().keyCount()).isZero();
        }
    }

    @Test
    void anInterruptEndsTheWaitAndIsKept() {
        try (WorkerPool pool = quiet(snag).start();
                snag) {
            submitIds(pool, anyKey(pool), 1);
            var waiter = Background.call(
                            "waiter", () -> List.of(pool.awaitHandled(Duration.ofDays(1)), Thread.interrupted()))
                    .awaitParked();
            waiter.thread().interrupt();
            assertThat(waiter.join()).containsExactly(false, true);
        }
    }

    @Test
    void aWorkerIsRefused() {
        try (WorkerPool pool = tiny(recorder).start()) {
            var wait = CompletableFuture.supplyAsync(() -> pool.awaitHandled(PATIENCE), pool.executor(anyKey(pool)));
            assertThatThrownBy(wait::join).hasCauseInstanceOf(IllegalStateException.class);
        }
    }
}
