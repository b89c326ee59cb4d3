package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Background;
import io.awp.testing.Failures;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Recorder.Delivery;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ErrorIsolationTest {
    private final Recorder recorder = new Recorder();

    private void failOnOddIds(Frame frame) throws IOException {
        long id = Payloads.idOf(frame);
        if (id % 2 == 1) {
            throw new IOException("frame " + id);
        }
        recorder.onFrame(frame);
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aFailedFrameReachesTheErrorHandlerIntactBeforeTheNextFrame(RingMode mode) {
        var failures = new Failures();
        ErrorHandler errorHandler = (frame, error) -> {
            recorder.onFrame(frame);
            failures.onError(frame, error);
        };
        try (WorkerPool pool = tiny(this::failOnOddIds)
                .ringMode(mode)
                .errorHandler(errorHandler)
                .start()) {
            submitIds(pool, anyKey(pool), 501);
            assertThat(pool.shutdown(PATIENCE))
                    .extracting(
                            ShutdownReport::isClean,
                            ShutdownReport::submitted,
                            ShutdownReport::processed,
                            ShutdownReport::errors)
                    .containsExactly(true, 501L, 251L, 250L);
            assertThat(pool.metrics().errors()).isEqualTo(250);
            assertThat(pool.metrics().callbackErrors()).isZero();
        }
        Ids.assertInOrder(recorder.ids(), 501);
        assertThat(recorder.deliveries().stream().map(Delivery::thread).distinct())
                .hasSize(1);
        assertThat(failures.all())
                .hasSize(250)
                .allSatisfy(failure -> assertThat(failure.error())
                        .isInstanceOf(IOException.class)
                        .hasMessage("frame " + failure.id()));
    }

    @Test
    void anErrorHandlerThatThrowsHasACounterOfItsOwn() {
        ErrorHandler broken = (frame, error) -> {
            throw new IllegalStateException("a test's error handler fails on purpose");
        };
        WorkerPool pool = tiny(this::failOnOddIds).errorHandler(broken).start();
        try (pool) {
            submitIds(pool, anyKey(pool), 7);
        }
        assertThat(recorder.ids()).containsExactly(0L, 2L, 4L, 6L);
        assertThat(pool.metrics())
                .extracting(PoolMetrics::processed, PoolMetrics::errors, PoolMetrics::callbackErrors)
                .containsExactly(4L, 3L, 3L);
    }

    @Test
    void aStuckHandlerHoldsUpItsOwnShardAlone() {
        var gate = new Gate(frame -> {});
        try (WorkerPool pool = tiny(gate)
                        .workers(2)
                        .handlerFactory(worker -> worker.shard() == 0 ? gate : recorder)
                        .start();
                gate) {
            fill(pool, pool.keyForShard(0), gate);
            var blocked = Background.run("feed", () -> submitIds(pool, pool.keyForShard(0), 1))
                    .awaitParked();

            submitIds(pool, pool.keyForShard(1), 1_000);
            recorder.awaitCount(1_000);

            gate.open();
            blocked.join();
        }
        Ids.assertInOrder(recorder.ids(), 1_000);
    }

    @Test
    void theDefaultErrorHandlerLogsAtMostOnceASecond() throws Exception {
        long start = System.nanoTime();
        String output = ForkedJvm.of(FailEveryFrame.class).run();
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();

        assertThat(output).contains("BTCUSDT");
        assertThat(output.lines()
                        .filter(line -> line.contains("IOException: unreadable"))
                        .count())
                .isBetween(1L, seconds + 1);
    }

    static final class FailEveryFrame {
        public static void main(String[] args) {
            FrameHandler handler = frame -> {
                throw new IOException("unreadable");
            };
            try (WorkerPool pool = tiny(handler).start()) {
                submitIds(pool, anyKey(pool), 1_000);
            }
        }
    }
}
