package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Snag;
import io.awp.testing.Stalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link KeyExecutor#executeUrgently}. */
class UrgentTaskTest {
    private static final Duration BRIEFLY = Duration.ofMillis(20);
    private static final int LIMIT = 1_024;

    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final List<Integer> ran = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void aSecondThreadsTaskRunsRightAfterTheCurrentFrameOfAFullRing(RingMode mode) {
        WorkerPool pool = quiet(gate).ringMode(mode).start();
        int frames;
        try (pool;
                gate) {
            Key key = anyKey(pool);
            frames = Pools.fill(pool, key, gate);
            Background.run("risk", () -> pool.executor(key).executeUrgently(() -> ran.add(recorder.count())))
                    .join();
            assertThat(ran).isEmpty();
        }
        assertThat(ran).containsExactly(1);
        Ids.assertInOrder(recorder.ids(), frames);
        assertCounts(pool.shutdown(PATIENCE), frames + 1, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itCutsIntoALongBatch(boolean conflated) {
        var executor = new AtomicReference<KeyExecutor>();
        FrameHandler handler = frame -> {
            recorder.onFrame(frame);
            if (recorder.count() % 30 == 0) {
                executor.get().executeUrgently(() -> ran.add(recorder.count()));
            }
        };
        try (ThreadlessPool pool =
                tiny(handler).ringBytes(1 << 20).conflatedFeeds(256, "quotes").startThreadless()) {
            executor.set(pool.executor(anyKey(pool)));
            for (int id = 0; id < 100; id++) {
                pool.submit(conflated ? "quotes" : "trades", "S" + id, Payloads.of(id));
            }
            assertThat(pool.drain()).isEqualTo(103);
        }
        assertThat(ran).containsExactly(30, 60, 90);
    }

    @Test
    void tasksKeepTheirOrderUpToTheLimit() {
        try (ThreadlessPool pool = tiny(recorder).startThreadless()) {
            KeyExecutor executor = pool.executor(anyKey(pool));
            executor.executeUrgently(() -> ran.add(-1));
            pool.drain();
            executor.execute(() -> ran.add(LIMIT));
            IntStream.range(0, LIMIT).forEach(i -> executor.executeUrgently(() -> ran.add(i)));
            assertThatThrownBy(() -> executor.executeUrgently(() -> ran.add(-2)))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("1024");
        }
        assertThat(ran).isEqualTo(IntStream.rangeClosed(-1, LIMIT).boxed().toList());
    }

    @Test
    void awaitHandledWaitsForItThoughTheRingHasNotMoved() {
        try (WorkerPool pool = quiet(recorder).start();
                var snag = new Snag(recorder)) {
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            pool.executor(anyKey(pool)).executeUrgently(() -> {
                snag.hold();
                ran.add(0);
            });
            snag.awaitHeld(1);
            assertThat(pool.awaitHandled(BRIEFLY)).isFalse();
            snag.release();
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(ran).containsExactly(0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailedTaskGoesToTheErrorHandlerAndTheNextOneRuns(boolean fatal) {
        List<Object> reported = new CopyOnWriteArrayList<>();
        Runnable bad = () -> {
            if (fatal) {
                throw new AssertionError("bad");
            }
            throw new IllegalStateException("bad");
        };
        WorkerPool pool = quiet(recorder)
                .errorHandler((frame, error) -> reported.addAll(
                        List.of(frame.key(), frame.length(), frame.task().orElseThrow(), "" + error.getMessage())))
                .start();
        Key key = anyKey(pool);
        try (pool) {
            pool.executor(key).executeUrgently(bad);
            pool.executor(key).executeUrgently(() -> ran.add(0));
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(ran).containsExactly(0);
        }
        assertThat(reported).containsExactly(key, 0, bad, "bad");
        assertCounts(pool.shutdown(PATIENCE), 1, 1, 0);
    }

    @Test
    void aStuckTaskIsAbandonedAndTheShardGoesOn() {
        List<Object> reported = new CopyOnWriteArrayList<>();
        var snag = new Snag(recorder);
        Runnable stuck = snag::hold;
        WorkerPool pool = Stalls.watched(recorder, new EventLog())
                .errorHandler(
                        (frame, error) -> reported.addAll(List.of(frame.task().orElseThrow(), error.getClass())))
                .start();
        try (pool;
                snag) {
            KeyExecutor executor = pool.executor(anyKey(pool));
            executor.executeUrgently(stuck);
            Thread old = snag.awaitHeld(1);
            executor.executeUrgently(() -> ran.add(recorder.count()));
            pool.submit(anyKey(pool), Payloads.of(0));
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            snag.release();
            Await.until("the old thread ends", () -> !old.isAlive());
        }
        assertThat(ran).containsExactly(0);
        assertThat(reported).containsExactly(stuck, OutcomeUnknownException.class);
        assertCounts(pool.shutdown(PATIENCE), 2, 1, 0);
    }

    @Test
    void itRunsBeforeItsKeysRetirementAndIsRefusedAfter() {
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {}

            @Override
            public void onKeyRetired(Key key) {
                ran.add(LIMIT);
            }
        };
        ThreadlessPool pool = tiny(handler).startThreadless();
        Key key = anyKey(pool);
        KeyExecutor executor = pool.executor(key);
        KeyExecutor other = pool.executor(pool.key("trades", "other"));
        IntStream.range(0, LIMIT).forEach(i -> executor.executeUrgently(() -> ran.add(i)));
        pool.retire(key);
        assertThatThrownBy(() -> executor.executeUrgently(() -> {})).isInstanceOf(RetiredKeyException.class);
        assertCounts(pool.shutdown(PATIENCE), LIMIT, 0, 0);
        assertThat(ran).isEqualTo(IntStream.rangeClosed(0, LIMIT).boxed().toList());
        assertRejected(RejectedException.Reason.CLOSED, () -> other.executeUrgently(() -> {}));
    }

    @Test
    void theReportListsTheRunningTaskThenTheUrgentOnesThenTheRest() {
        var snag = new Snag(recorder);
        Runnable stuck = snag::hold;
        Runnable ordinary = () -> ran.add(0);
        Runnable urgent = () -> ran.add(1);
        WorkerPool pool = quiet(recorder).start();
        ShutdownReport report;
        try (snag) {
            KeyExecutor executor = pool.executor(anyKey(pool));
            executor.executeUrgently(stuck);
            snag.awaitHeld(1);
            executor.execute(ordinary);
            executor.executeUrgently(urgent);
            report = pool.halt(BRIEFLY);
        }
        Shutdowns.awaitNoThreads(pool);
        assertCounts(report, 0, 0, 3);
        assertThat(report.shards().get(0).unprocessedTasks()).containsExactly(stuck, urgent, ordinary);
        assertThat(report.shards().get(0).unprocessedFrames()).isEmpty();
        assertThat(ran).isEmpty();
    }
}
