package io.awp;

import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Workers.sharing;
import static io.awp.testing.Workers.threadOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.testing.Await;
import io.awp.testing.Payloads;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What the metrics and the dump say about shared threads. */
class ThreadMetricsTest {
    private static final Duration CALL = Duration.ofMillis(20);

    @Test
    void busyTimeStaysWithTheThreadThatSpentItAndFollowsTheWorker() {
        try (WorkerPool pool = sharing(5, 3, frame -> letPass(CALL)).start()) {
            submitIds(pool, pool.keyForShard(3), 3);
            recordTurns(pool, 3);
            pool.moveWorker(3, 1);
            submitIds(pool, pool.keyForShard(3), 2);
            recordTurns(pool, 3);

            PoolMetrics metrics = pool.metrics();
            assertThat(metrics.threads())
                    .extracting(ThreadMetrics::index, ThreadMetrics::workerCount)
                    .containsExactly(tuple(0, 1), tuple(1, 3), tuple(2, 1));
            assertThat(metrics.threads().get(0).busyTime()).isGreaterThanOrEqualTo(CALL.multipliedBy(3));
            assertThat(metrics.threads().get(1).busyTime()).isGreaterThanOrEqualTo(CALL.multipliedBy(2));
            assertThat(metrics.workers().get(3).busyTime()).isGreaterThanOrEqualTo(CALL.multipliedBy(5));
        }
    }

    /** Returns once a worker's turns so far have ended, and so have been counted. */
    private static void recordTurns(WorkerPool pool, int worker) {
        Await.parked(threadOf(pool, worker));
    }

    @Test
    void theBusyShareRisesUnderLoadAndFallsWhileTheThreadSpinsIdle() {
        try (WorkerPool pool = sharing(2, 1, frame -> letPass(CALL))
                .supervisorInterval(Duration.ofMillis(100))
                .waitStrategy(WaitStrategy.yielding())
                .start()) {
            while (share(pool) < 0.5) {
                pool.submit(pool.keyForShard(1), Payloads.of(0));
                letPass(CALL);
            }

            Await.until("the share falls", () -> share(pool) < 0.25);
        }
    }

    private static double share(WorkerPool pool) {
        double share = pool.metrics().threads().get(0).busyShare();
        assertThat(share).isBetween(0.0, 1.0);
        return share;
    }

    @Test
    void theDumpShowsEachWorkersThreadAndTheMoves() {
        try (WorkerPool pool = sharing(3, 2, frame -> {}).name("dumped").start()) {
            pool.moveWorker(2, 1);
            Await.until("the worker moves", () -> pool.metrics().moves() == 1);

            assertThat(pool.dump())
                    .containsPattern("worker +shard +thread")
                    .containsPattern("(?m)^ *0 +0 +0 ")
                    .containsPattern("(?m)^ *2 +2 +1 ")
                    .containsPattern("threads busy: \\d+% \\d+%; 1 move")
                    .contains("dumped-worker-0", "dumped-worker-1");
        }
    }
}
