package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Pools;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A threadless pool has nobody but its caller to keep the deadline. */
class ThreadlessDeadlineTest {
    private static final Duration DEADLINE = Duration.ofMillis(20);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void takesNoFrameAfterACallThatOutlastsTheDeadline(boolean drainedByHand) {
        ThreadlessPool pool = WorkerPool.builder()
                .workers(2)
                .handler(frame -> Thread.sleep(DEADLINE.toMillis() + 1))
                .startThreadless();
        Pools.submitIds(pool, pool.keyForShard(0), 5);
        Pools.submitIds(pool, pool.keyForShard(1), 5);

        if (drainedByHand) {
            pool.requestShutdown(DEADLINE);
            pool.drain();
        }
        ShutdownReport report = pool.shutdown(DEADLINE);

        assertThat(report.processed()).isLessThanOrEqualTo(1);
        assertThat(report.processed() + report.unprocessed()).isEqualTo(10);
    }
}
