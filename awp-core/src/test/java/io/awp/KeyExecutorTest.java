package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks on a key's worker: their order, refusals, failures and account. */
class KeyExecutorTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final List<Optional<Runnable>> failedTasks = new CopyOnWriteArrayList<>();
    private final List<Throwable> errors = new CopyOnWriteArrayList<>();

    private void onError(Frame frame, Throwable error) {
        failedTasks.add(frame.task());
        errors.add(error);
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void tasksRunInOrderWithFramesOnTheirWorker(RingMode mode) {
        List<Long> seen = new ArrayList<>();
        try (WorkerPool pool =
                tiny(frame -> seen.add(Payloads.idOf(frame))).ringMode(mode).start()) {
            Key key = anyKey(pool);
            for (long id = 0; id < 3_000; id++) {
                long own = id;
                if (id % 3 == 0) {
                    pool.executor(key).execute(() -> seen.add(own));
                } else {
                    pool.submit(key, Payloads.of(id));
                }
            }
            Ids.assertInOrder(
                    CompletableFuture.supplyAsync(() -> List.copyOf(seen), pool.executor(key))
                            .join(),
                    3_000);
            assertThat(CompletableFuture.supplyAsync(Thread::currentThread, pool.executor(key))
                            .join()
                            .getName())
                    .isEqualTo(pool.name() + "-worker-0");
            assertCounts(pool.shutdown(PATIENCE), 3_002, 0, 0);
        }
    }

    @Test
    void aFullRingRefusesATryAndBlocksTheOtherForm() {
        var seen = new AtomicInteger();
        int frames;
        try (WorkerPool pool = tiny(gate).start();
                gate) {
            KeyExecutor executor = pool.executor(anyKey(pool));
            frames = fill(pool, anyKey(pool), gate);
            assertThat(executor.tryExecute(() -> seen.set(-1))).isFalse();
            var blocked = Background.run("blocked", () -> executor.execute(() -> seen.addAndGet(recorder.count())))
                    .awaitParked();
            gate.open();
            blocked.join();
        }
        assertThat(seen).hasValue(frames);
    }

    @Test
    void sharedWorkersHaveNoExecutor() {
        try (WorkerPool pool = tiny(recorder)
                .workers(2)
                .workersPerShard(2)
                .ringMode(RingMode.MPMC)
                .start()) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> pool.executor(anyKey(pool)))
                    .withMessageContaining("workersPerShard");
        }
    }

    @Test
    void tasksAreRefusedAsFramesAre() {
        try (WorkerPool pool = tiny(recorder).ringMode(RingMode.SPSC).start()) {
            Key key = anyKey(pool);
            KeyExecutor executor = pool.executor(key);
            executor.execute(() -> {});
            assertThatNullPointerException().isThrownBy(() -> executor.execute(null));
            assertThatIllegalStateException()
                    .isThrownBy(Background.run("second", () -> executor.execute(() -> {}))::join);
            pool.retire(key);
            assertThatIllegalArgumentException().isThrownBy(() -> executor.execute(() -> {}));
            assertThatIllegalArgumentException().isThrownBy(() -> pool.executor(key));
            assertCounts(pool.shutdown(PATIENCE), 1, 0, 0);
            assertRejected(
                    Reason.CLOSED, () -> pool.executor(pool.keyForShard(0)).tryExecute(() -> {}));
        }
    }

    @Test
    void aWorkerCannotWaitForRoomInItsOwnRing() {
        try (WorkerPool pool = tiny(recorder).start()) {
            KeyExecutor executor = pool.executor(anyKey(pool));
            Runnable overfill = () -> {
                for (int i = 0; i < 1_000; i++) {
                    executor.execute(() -> {});
                }
            };
            assertThat(CompletableFuture.runAsync(() -> assertRejected(Reason.SELF_WAIT, overfill::run), executor))
                    .succeedsWithin(PATIENCE);
        }
    }

    @Test
    void failedAndStalledTasksReachTheErrorHandlerAndTheShardGoesOn() {
        var snag = new Snag(recorder);
        Runnable throwing = () -> {
            throw new IllegalStateException("task");
        };
        Runnable fatal = () -> {
            throw new AssertionError("task");
        };
        Runnable stuck = snag::hold;
        try (WorkerPool pool = watched(recorder, event -> {})
                        .errorHandler(this::onError)
                        .start();
                snag) {
            List.of(throwing, fatal, stuck).forEach(pool.executor(anyKey(pool))::execute);
            submitIds(pool, anyKey(pool), 200);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(failedTasks).containsExactly(Optional.of(throwing), Optional.of(fatal), Optional.of(stuck));
            assertThat(errors)
                    .hasExactlyElementsOfTypes(
                            IllegalStateException.class, AssertionError.class, OutcomeUnknownException.class);
            assertThat(pool.metrics().restarts()).isEqualTo(2);
            assertThat(CompletableFuture.supplyAsync(recorder::count, pool.executor(anyKey(pool)))
                            .join())
                    .isEqualTo(200);
            snag.release();
            assertCounts(pool.shutdown(PATIENCE), 201, 3, 0);
        }
    }

    @Test
    void theReportListsTheRunningTaskAndThoseThatNeverRan() {
        var snag = new Snag(recorder);
        Runnable running = snag::hold;
        Runnable waiting = () -> {};
        try (WorkerPool pool = quiet(recorder).start();
                snag) {
            pool.executor(anyKey(pool)).execute(running);
            submitIds(pool, anyKey(pool), 2);
            pool.executor(anyKey(pool)).execute(waiting);
            snag.awaitHeld(1);
            ShutdownReport report = pool.halt(Duration.ZERO);
            assertCounts(report, 0, 0, 4);
            assertThat(report.shards().get(0).unprocessedTasks()).containsExactly(running, waiting);
            assertThat(report.shards().get(0).unprocessedFrames())
                    .extracting(Payloads::idOf)
                    .containsExactly(0L, 1L);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFinishedTaskIsNotRetained(boolean throwing) {
        try (WorkerPool pool = quiet(recorder).start()) {
            WeakReference<Runnable> task = runOne(pool, throwing);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            Await.until("the task is collected", () -> {
                System.gc();
                return task.get() == null;
            });
        }
    }

    private static WeakReference<Runnable> runOne(WorkerPool pool, boolean throwing) {
        Runnable task = () -> assertThat(throwing).isFalse();
        pool.executor(anyKey(pool)).execute(task);
        return new WeakReference<>(task);
    }
}
