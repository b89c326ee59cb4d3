package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The scratch pool that runs before the real one. */
class WarmUpTest {
    private static final Duration LIMIT = Duration.ofMillis(150);

    private final Recorder scratch = new Recorder();
    private final Recorder real = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final AtomicInteger calls = new AtomicInteger();

    private WorkerPool.Builder builder() {
        return tiny(real)
                .name("warmed")
                .handlerFactory(worker -> worker.isWarmUp() ? scratch : real)
                .listener(events)
                .errorHandler(failures);
    }

    private void sendTen(WorkerPool pool) {
        calls.incrementAndGet();
        submitIds(pool, pool.key("trades", "SCRATCH"), 10);
    }

    @ParameterizedTest
    @CsvSource({"SPSC, 1, false", "MPSC, 1, false", "MPMC, 2, false", "SPSC, 1, true", "MPSC, 1, true"})
    void theRealPoolStartsWithNothingFromIt(RingMode mode, int perShard, boolean threadless) {
        WorkerPool.Builder builder =
                builder().workers(2).ringMode(mode).workersPerShard(perShard).warmUp(LIMIT, this::sendTen);
        try (WorkerPool pool = threadless ? builder.startThreadless() : builder.start()) {
            assertThat(threadsOf("warmed-warm-up")).isEmpty();
            assertThat(pool.findKey("trades", "SCRATCH")).isNull();
            assertThat(pool.metrics().submitted()).isZero();
            assertThat(anyKey(pool).id()).isZero();
            submitIds(pool, anyKey(pool), 1);
        }
        assertThat(real.ids()).containsExactly(0L);
        assertThat(scratch.ids())
                .as("the traffic's frames, and no others")
                .isNotEmpty()
                .hasSizeLessThanOrEqualTo(10 * calls.get())
                .allMatch(id -> id >= 0 && id < 10);
        assertThat(events.kinds()).isEmpty();
    }

    @Test
    void trafficIsCalledAgainAndTheRarePathsAreDrivenBetween() {
        var seen = new AtomicReference<PoolMetrics>();
        var enough = new IllegalArgumentException("enough");
        WorkerPool.Builder builder = builder().warmUp(PATIENCE, pool -> {
            sendTen(pool);
            seen.set(pool.metrics());
            if (calls.get() > 1 && seen.get().fullRejections() > 0) {
                throw enough;
            }
        });
        assertThatIllegalStateException().isThrownBy(builder::start).withCause(enough);
        assertThat(seen.get().shards().get(0).maxDepthBytes()).isEqualTo(Pools.TINY_RING);
        assertThat(threadsOf("warmed")).isEmpty();
    }

    @Test
    void itEndsBeforeItsLimitOnceTheCompilerIsQuiet() throws Exception {
        assertThat(ForkedJvm.of(NoCompiler.class).flags("-Xint").run()).isEmpty();
    }

    static final class NoCompiler {
        public static void main(String[] args) {
            byte[] payload = new byte[8];
            WorkerPool.builder()
                    .workers(1)
                    .handlerFactory(worker -> frame -> {})
                    .warmUp(Duration.ofDays(1), pool -> {
                        Key key = anyKey(pool);
                        IntStream.range(0, 5_000).forEach(i -> pool.submit(key, payload));
                    })
                    .start()
                    .close();
        }
    }

    @Test
    void aScratchHandlersFailuresReachNeitherTheErrorHandlerNorTheListener() {
        builder()
                .handlerFactory(worker -> frame -> {
                    throw new LinkageError("only in the warm-up");
                })
                .errorPolicy(ErrorPolicy.RESTART)
                .warmUp(Duration.ZERO, pool -> {
                    submitIds(pool, anyKey(pool), 1);
                    Await.until("the worker is replaced", () -> pool.metrics().restarts() == 1);
                })
                .start()
                .close();
        failures.assertNone();
        assertThat(events.kinds()).isEmpty();
    }

    @Test
    void aSharedHandlerIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(tiny(real).warmUp(LIMIT, this::sendTen)::start)
                .withMessageContainingAll("warmUp", "handlerFactory");
        assertThat(calls).hasValue(0);
    }
}
