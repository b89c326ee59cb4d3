package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Workers.call;
import static io.awp.testing.Workers.run;
import static io.awp.testing.Workers.sharing;
import static io.awp.testing.Workers.threadOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.WorkerContext.StartReason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What workers on one thread may and may not do to each other. */
class NeighbourTest {
    private final Recorder recorder = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();

    @Test
    void aWorkerWhoseRingNeverEmptiesLetsItsNeighbourRun() {
        var stop = new AtomicBoolean();
        HandlerFactory factory = worker -> worker.index() == 1
                ? recorder
                : frame -> {
                    if (!stop.get()) {
                        worker.pool().submit(frame.key(), Payloads.of(0));
                    }
                };
        try (WorkerPool pool = sharing(2, 1, recorder)
                .handlerFactory(factory)
                .errorHandler(failures)
                .start()) {
            run(pool, 0, () -> submitIds(pool, pool.keyForShard(0), 4));
            submitIds(pool, pool.keyForShard(1), 2_000);
            recorder.awaitCount(2_000);
            stop.set(true);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
        }
        failures.assertNone();
        Ids.assertInOrder(recorder.ids(), 2_000);
    }

    @Test
    void workersWithSlowCallsTakeOneCallATurn() {
        var gate = new Gate(frame -> {
            letPass(Duration.ofMillis(1));
            recorder.onFrame(frame);
        });
        try (WorkerPool pool = sharing(3, 1, gate).start();
                gate) {
            for (int shard = 0; shard < 3; shard++) {
                submitIds(pool, pool.keyForShard(shard), 12);
                gate.awaitArrivals(1);
            }
        }
        assertThat(recorder.deliveries())
                .extracting(call -> call.key().shard())
                .isEqualTo(IntStream.range(0, 36).mapToObj(i -> i % 3).toList());
    }

    @Test
    void anErrorRestartsOneWorkerAndLeavesItsNeighboursAlone() {
        var fatal = new LinkageError("fatal");
        List<WorkerContext> made = new CopyOnWriteArrayList<>();
        HandlerFactory factory = worker -> {
            made.add(worker);
            return frame -> {
                if (Payloads.idOf(frame) == 301) {
                    throw fatal;
                }
                recorder.onFrame(frame);
            };
        };
        WorkerPool pool = sharing(3, 1, recorder)
                .handlerFactory(factory)
                .errorPolicy(ErrorPolicy.RESTART)
                .errorHandler(failures)
                .listener(events)
                .start();
        try (pool) {
            for (int id = 0; id < 900; id++) {
                pool.submit(pool.keyForShard(id % 3), Payloads.of(id));
            }
        }

        assertThat(made)
                .extracting(WorkerContext::index, WorkerContext::startReason)
                .containsExactlyInAnyOrder(
                        tuple(0, StartReason.POOL_START),
                        tuple(1, StartReason.POOL_START),
                        tuple(2, StartReason.POOL_START),
                        tuple(1, StartReason.AFTER_ERROR));
        assertThat(failures.all()).containsExactly(new Failures.Failure(301, fatal));
        assertThat(events.kinds()).containsExactly(Kind.RESTART);
        Ids.assertEachSourceInOrder(recorder.ids(), 3);
        assertThat(pool.metrics().workers())
                .extracting(WorkerMetrics::processed, WorkerMetrics::restarts)
                .containsExactly(tuple(300L, 0L), tuple(299L, 1L), tuple(300L, 0L));
        assertThat(recorder.deliveries().stream()
                        .filter(call -> call.key().shard() != 1)
                        .map(Recorder.Delivery::thread)
                        .distinct())
                .hasSize(1);
    }

    @Test
    void anInterruptFlagThatACallLeavesDoesNotReachANeighbour() {
        try (WorkerPool pool =
                sharing(2, 1, frame -> Thread.currentThread().interrupt()).start()) {
            CompletableFuture<Boolean> flag = call(pool, 0, () -> {
                Thread.currentThread().interrupt();
                return CompletableFuture.supplyAsync(
                        () -> Thread.currentThread().isInterrupted(), pool.executor(pool.keyForShard(1)));
            });
            assertThat(flag).succeedsWithin(PATIENCE).isEqualTo(false);
        }
    }

    @Test
    void unsupervisedAWaitOnANeighbourIsRefusedUntilItHasMoved() {
        try (WorkerPool pool = sharing(3, 2, recorder).supervised(false).start()) {
            Key neighbour = pool.keyForShard(2);

            Pools.assertRejected(Reason.SELF_WAIT, () -> run(pool, 0, () -> submitIds(pool, neighbour, 500)));
            assertThat(pool.metrics().rejections(Reason.SELF_WAIT)).isOne();

            pool.moveWorker(2, 1);
            assertThat(threadOf(pool, 2)).isSameAs(threadOf(pool, 1));
            int accepted = recorder.count();
            run(pool, 0, () -> submitIds(pool, neighbour, 500));
            recorder.awaitCount(accepted + 500);
        }
    }

    @Test
    void unsupervisedAWaitIsRefusedOnceItsWorkerBecomesANeighbour() {
        var gate = new Gate(recorder);
        try (WorkerPool pool = sharing(2, 2, gate).supervised(false).start();
                gate) {
            Key key = pool.keyForShard(1);
            Pools.fill(pool, key, gate);
            var waiting = Background.run("waiting", () -> run(pool, 0, () -> submitIds(pool, key, 500)));
            Await.until("the call waits", () -> pool.metrics().shards().get(1).producerBlocks() > 0);

            pool.moveWorker(1, 0);
            gate.open();

            Pools.assertRejected(Reason.SELF_WAIT, waiting::join);
        }
    }

    @Test
    void supervisedAWaitOnANeighbourEndsInARescue() {
        try (WorkerPool pool = sharing(2, 1, recorder)
                .supervisorInterval(Duration.ofMillis(10))
                .listener(events)
                .start()) {
            run(pool, 0, () -> submitIds(pool, pool.keyForShard(1), 500));

            assertThat(events.await(Kind.MOVE).call()).isPresent();
            assertThat(pool.metrics().rejections(Reason.SELF_WAIT)).isZero();
        }
        Ids.assertInOrder(recorder.ids(), 500);
    }
}
