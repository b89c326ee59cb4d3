package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Workers.placement;
import static io.awp.testing.Workers.sharing;
import static io.awp.testing.Workers.threadOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call that holds its thread loses its neighbours to another. */
class RescueTest {
    private static final int FRAMES = 300;

    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Snag snag = new Snag(recorder, 0);

    /** Worker 0 holds its first frame, and the others record theirs. */
    private WorkerPool.Builder snagged(int workers, int threads) {
        return sharing(workers, threads, recorder)
                .handlerFactory(worker -> worker.index() == 0 ? snag : recorder)
                .supervisorInterval(Duration.ofMillis(10))
                .errorHandler((frame, error) -> {})
                .listener(events);
    }

    private Thread hold(WorkerPool pool) {
        submitIds(pool, pool.keyForShard(0), 1);
        return snag.awaitHeld(1);
    }

    /** Sends several laps of its ring to each worker but the first, and checks that they arrive. */
    private void assertOthersFlow(WorkerPool pool) {
        int others = pool.shardCount() - 1;
        for (int id = 0; id < FRAMES; id++) {
            assertThat(pool.trySubmit(pool.keyForShard(1 + id % others), Payloads.of(id), PATIENCE))
                    .isTrue();
        }
        recorder.awaitCount(FRAMES);
        Ids.assertEachOnce(recorder.ids(), FRAMES);
        Ids.assertEachSourceInOrder(recorder.ids(), others);
    }

    @ParameterizedTest
    @CsvSource({
        "RESTART,1,false", "QUARANTINE,1,true", "REPORT,1,false",
        "RESTART,2,true", "QUARANTINE,2,false", "REPORT,3,false"
    })
    void neighboursFlowBeforeTheCallCountsAsAStall(StallPolicy policy, int threads, boolean balancing) {
        try (WorkerPool pool = snagged(6, threads)
                        .stallPolicy(policy)
                        .balancing(balancing)
                        .start();
                snag) {
            Thread held = hold(pool);

            assertOthersFlow(pool);

            Await.until(
                    "the rescue is reported",
                    () -> events.all(Kind.MOVE).stream()
                            .anyMatch(move -> move.worker().orElseThrow() == threads
                                    && move.call()
                                            .filter(call -> call.threadName().equals(held.getName())
                                                    && call.key().equals(Optional.of(pool.keyForShard(0))))
                                            .isPresent()));
            assertThat(pool.metrics().stalls()).isZero();
        }
        assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(0, false, false));
    }

    @ParameterizedTest
    @CsvSource({"RESTART,1", "QUARANTINE,1", "REPORT,1", "RESTART,2", "QUARANTINE,2", "REPORT,2"})
    void theStallPolicyTouchesOnlyTheStuckWorker(StallPolicy policy, int threads) {
        WorkerPool pool = snagged(4, threads)
                .stallThreshold(Stalls.THRESHOLD)
                .stallGrace(Stalls.GRACE)
                .stallPolicy(policy)
                .start();
        try (pool;
                snag) {
            hold(pool);
            events.await(
                    switch (policy) {
                        case RESTART -> Kind.RESTART;
                        case QUARANTINE -> Kind.QUARANTINE;
                        case REPORT, ISOLATE -> Kind.STALL;
                    });

            assertOthersFlow(pool);
        }
        assertThat(pool.metrics().workers()).extracting(WorkerMetrics::stalls).containsExactly(1L, 0L, 0L, 0L);
        assertThat(pool.metrics().workers())
                .extracting(WorkerMetrics::restarts)
                .containsExactly(policy == StallPolicy.RESTART ? 1L : 0L, 0L, 0L, 0L);
    }

    @Test
    void aNewThreadTakesTheOldIndexAndTheOldThreadEndsWithItsCall() {
        try (WorkerPool pool = snagged(3, 1).name("rescued").start();
                snag) {
            Thread held = hold(pool);

            assertThat(threadOf(pool, 1)).isNotSameAs(held);
            assertThat(events.await(Kind.MOVE).thread()).hasValue(0);
            assertThat(placement(pool)).containsOnly(0);

            snag.release();
            Await.until("the old thread ends", () -> !held.isAlive());
            Await.until("all share a thread again", () -> threadOf(pool, 0).equals(threadOf(pool, 1)));
        }
        assertThat(Pools.threadsOf("rescued")).isEmpty();
    }

    @Test
    void rescuedWorkersGoHomeOnceTheThreadIsFree() {
        try (WorkerPool pool = snagged(4, 2).start();
                snag) {
            hold(pool);
            Await.until("the neighbour leaves", () -> placement(pool).get(2) == 1);

            snag.release();

            Await.until("it is back", () -> placement(pool).equals(List.of(0, 1, 0, 1)));
        }
    }

    @Test
    void aRescueDoesNotUseABroadcastThread() {
        try (WorkerPool pool =
                        snagged(3, 2).handler(snag).broadcastFeeds(1, "funding").start();
                snag) {
            submitIds(pool, pool.keyForShard(1), 1);
            Thread held = snag.awaitHeld(1);

            assertThat(threadOf(pool, 2)).isNotIn(held, threadOf(pool, 0));
            assertThat(placement(pool)).containsExactly(0, 1, 1);
        }
    }

    @Test
    void aWorkerThatIsMovedOntoAHeldThreadIsRescuedToo() {
        try (WorkerPool pool = snagged(2, 2).start();
                snag) {
            hold(pool);
            pool.moveWorker(1, 0);

            assertOthersFlow(pool);
        }
    }

    @ParameterizedTest
    @CsvSource({"1,true", "2,true", "1,false", "2,false"})
    void neighboursDrainDuringAShutdownThatACallHoldsUp(int threads, boolean supervised) {
        try (WorkerPool pool = snagged(4, threads)
                        .supervisorInterval(Duration.ofMinutes(10))
                        .supervised(supervised)
                        .start();
                snag) {
            hold(pool);
            submitIds(pool, pool.keyForShard(2), 10);

            pool.requestShutdown(PATIENCE);

            recorder.awaitCount(10);
            snag.release();
            Shutdowns.assertCounts(pool.shutdown(PATIENCE), 11, 0, 0);
            assertThat(pool.shutdown(PATIENCE).isClean()).isTrue();
        }
        Ids.assertInOrder(recorder.ids(), 10);
    }
}
