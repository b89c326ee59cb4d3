package io.awp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.PoolEvent.Kind;
import io.awp.journal.Journal;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Threading;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A failed shard that is reopened, with or without the frame that failed; and what an {@link Error} costs. */
class RetryTest {
    @Test
    void aRetriedUrgentTaskComesBeforeTheFramesBehindIt() {
        List<String> calls = new CopyOnWriteArrayList<>();
        var failures = new EventLog();
        try (WorkerPool pool = Shutdowns.quiet(frame -> calls.add("frame"))
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .listener(failures)
                .start()) {
            Key key = Pools.anyKey(pool);
            pool.executor(key).executeUrgently(() -> {
                calls.add("task");
                if (calls.size() == 1) {
                    pool.submit(key, Payloads.of(0));
                    throw new IllegalStateException("not yet");
                }
            });
            failures.await(PoolEvent.Kind.SHARD_FAILURE);

            pool.retry(0);

            Await.until("both are handled", () -> calls.size() == 3);
            assertThat(calls).containsExactly("task", "task", "frame");
        }
    }

    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final Recorder recorder = new Recorder();

    /** Frame 1 throws until this has run down. */
    private final AtomicInteger throwsLeft = new AtomicInteger(1);

    private final Gate gate = new Gate(frame -> {
        if (Payloads.idOf(frame) == 1 && throwsLeft.getAndDecrement() > 0) {
            throw new IllegalStateException("the exchange is down");
        }
        recorder.onFrame(frame);
    });

    @ParameterizedTest
    @EnumSource(Threading.class)
    void retryDeliversTheFailedFrameAheadOfTheBacklog(Threading threading) {
        WorkerPool pool = failing(threading.tiny(gate)).start();
        try (pool;
                gate) {
            failAtFrame1(pool);
            assertThat(recorder.ids()).containsExactly(0L);
            Pools.assertRejected(
                    RejectedException.Reason.SHARD_FAILED, () -> pool.submit(Pools.anyKey(pool), Payloads.of(9)));

            assertThat(pool.retry(0)).isTrue();
            pool.submit(Pools.anyKey(pool), Payloads.of(4));

            assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
            assertThat(pool.metrics().shards().get(0).state()).isEqualTo(ShardMetrics.State.OPEN);
        }
        assertThat(recorder.ids()).containsExactly(0L, 1L, 2L, 3L, 4L);
        assertThat(recorder.deliveries()).map(Recorder.Delivery::sequence).isEqualTo(recorder.ids());
        assertThat(failures.all()).map(Failures.Failure::id).containsExactly(1L);
        assertClean(pool, 5, 0);
    }

    @ParameterizedTest
    @EnumSource(Threading.class)
    void skipGoesOnWithoutTheFailedFrame(Threading threading) {
        WorkerPool pool = failing(threading.tiny(gate)).start();
        try (pool;
                gate) {
            failAtFrame1(pool);

            assertThat(pool.skip(0)).isTrue();
        }
        assertThat(recorder.ids()).containsExactly(0L, 2L, 3L);
        assertThat(recorder.deliveries()).map(Recorder.Delivery::sequence).isEqualTo(recorder.ids());
        assertClean(pool, 3, 1);
    }

    @Test
    void aFrameThatFailsAgainFailsItsShardAgain() {
        throwsLeft.set(3);
        WorkerPool pool = failing(Pools.tiny(gate)).start();
        try (pool;
                gate) {
            failAtFrame1(pool);
            for (int failure = 2; failure <= 3; failure++) {
                assertThat(pool.retry(0)).isTrue();
                events.await(Kind.SHARD_FAILURE, failure);
            }
            assertThat(recorder.ids()).containsExactly(0L);
            assertThat(pool.skip(0)).isTrue();
        }
        assertThat(failures.all()).map(Failures.Failure::id).containsExactly(1L, 1L, 1L);
        assertClean(pool, 3, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theErrorHandlerMayReopenTheShard(boolean retry) {
        AtomicReference<WorkerPool> self = new AtomicReference<>();
        AtomicBoolean reopened = new AtomicBoolean();
        WorkerPool pool = failing(Pools.tiny(gate))
                .errorHandler((frame, error) -> reopened.set(reopen(self.get(), retry)))
                .start();
        self.set(pool);
        try (pool;
                gate) {
            failAtFrame1(pool);
            Await.until("the shard is reopened", reopened::get);
        }
        assertThat(recorder.ids()).isEqualTo(idsAfter(retry));
        assertClean(pool, retry ? 4 : 3, retry ? 0 : 1);
    }

    @Test
    void aReportListsTheFailedFrameFirstAndIsNotClean() {
        WorkerPool pool = failing(Pools.tiny(gate)).start();
        failAtFrame1(pool);

        ShutdownReport report = pool.shutdown(Await.PATIENCE);

        assertThat(report.isClean()).isFalse();
        Shutdowns.assertCounts(report, 1, 0, 3);
        assertThat(Shutdowns.unprocessedIds(report)).containsExactly(1L, 2L, 3L);
        assertThatThrownBy(() -> pool.retry(0)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> pool.skip(0)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aFailedShardWithNoBacklogIsNotCleanEither() {
        WorkerPool pool = startWithAFlushThatFailsOnce();

        ShutdownReport report = pool.shutdown(Await.PATIENCE);

        Shutdowns.assertCounts(report, 1, 0, 0);
        assertThat(report.isClean()).isFalse();
        assertThat(report.shards().get(0).isClean()).isFalse();
    }

    @Test
    void skipDropsNoFrameIfAHookFailedTheShard() {
        WorkerPool pool = startWithAFlushThatFailsOnce();
        try (pool) {
            assertThat(pool.skip(0)).isTrue();
            pool.submit(Pools.anyKey(pool), Payloads.of(1));
        }
        assertClean(pool, 2, 0);
    }

    private WorkerPool startWithAFlushThatFailsOnce() {
        WorkerPool pool = failing(Pools.tiny(new FrameHandler() {
                    @Override
                    public void onFrame(Frame frame) {}

                    @Override
                    public void onBatchEnd() {
                        if (throwsLeft.getAndDecrement() > 0) {
                            throw new IllegalStateException("the flush failed");
                        }
                    }
                }))
                .errorPolicy(ErrorPolicy.FAIL_SHARD_STRICT)
                .start();
        pool.submit(Pools.anyKey(pool), Payloads.of(0));
        events.await(Kind.SHARD_FAILURE);
        return pool;
    }

    @Test
    void aHealthyShardIsLeftAloneAndAMissingOneIsRefused() {
        try (WorkerPool pool = failing(Pools.tiny(gate)).start();
                gate) {
            assertThat(pool.retry(0)).isFalse();
            assertThat(pool.skip(0)).isFalse();
            assertThatThrownBy(() -> pool.retry(1)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> pool.skip(-1)).isInstanceOf(IllegalArgumentException.class);

            failAtFrame1(pool);
            assertThat(pool.retry(0)).isTrue();
        }
        assertThat(recorder.ids()).isEqualTo(idsAfter(true));
    }

    @ParameterizedTest
    @CsvSource({"task,true", "task,false", "urgent,true", "urgent,false", "conflated,true", "conflated,false"})
    void aTaskOrAConflatedFrameIsKeptToo(String kind, boolean retry) {
        gate.open();
        AtomicInteger runs = new AtomicInteger();
        Runnable task = () -> {
            if (runs.incrementAndGet() == 1) {
                throw new IllegalStateException("the exchange is down");
            }
        };
        WorkerPool pool =
                failing(Pools.tiny(gate)).conflatedFeeds(256, "quotes").start();
        try (pool) {
            switch (kind) {
                case "task" -> pool.executor(Pools.anyKey(pool)).execute(task);
                case "urgent" -> pool.executor(Pools.anyKey(pool)).executeUrgently(task);
                default -> pool.submit("quotes", "BTC", Payloads.of(1));
            }
            events.await(Kind.SHARD_FAILURE);

            assertThat(reopen(pool, retry)).isTrue();
            assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
            pool.submit("quotes", "BTC", Payloads.of(2));
        }
        assertThat(recorder.ids()).isEqualTo(retry && kind.equals("conflated") ? List.of(1L, 2L) : List.of(2L));
        assertClean(pool, retry ? 2 : 1, retry ? 0 : 1);
    }

    @Test
    void aConflatedFrameThatWasPendingOutlastsTheFailure() {
        WorkerPool pool =
                failing(Pools.tiny(gate)).conflatedFeeds(256, "quotes").start();
        try (pool;
                gate) {
            pool.submit(Pools.anyKey(pool), Payloads.of(1));
            gate.awaitArrivals(1);
            pool.submit("quotes", "BTC", Payloads.of(2));
            gate.open();
            events.await(Kind.SHARD_FAILURE);

            assertThat(pool.retry(0)).isTrue();
        }
        assertThat(recorder.ids()).containsExactlyInAnyOrder(1L, 2L);
    }

    @Test
    void aSkipHoldsEvenIfAnUrgentTaskFailsBeforeItTakesEffect() {
        AtomicInteger runs = new AtomicInteger();
        WorkerPool pool = failing(Pools.tiny(gate)).start();
        try (pool;
                gate) {
            pool.submit(Pools.anyKey(pool), Payloads.of(1));
            pool.submit(Pools.anyKey(pool), Payloads.of(2));
            gate.awaitArrivals(1);
            pool.executor(Pools.anyKey(pool)).executeUrgently(() -> {
                if (runs.incrementAndGet() == 1) {
                    throw new IllegalStateException("the kill switch failed");
                }
            });
            gate.open();
            events.await(Kind.SHARD_FAILURE);

            assertThat(pool.skip(0)).isTrue();
            events.await(Kind.SHARD_FAILURE, 2);
            assertThat(pool.retry(0)).isTrue();
        }
        assertThat(recorder.ids()).containsExactly(2L);
        assertClean(pool, 2, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThreadlessPoolIsReopened(boolean retry) {
        gate.open();
        try (ThreadlessPool pool =
                Pools.tiny(gate).errorPolicy(ErrorPolicy.FAIL_SHARD).startThreadless()) {
            Pools.submitIds(pool, Pools.anyKey(pool), 4);
            assertThatThrownBy(pool::drain).hasMessage("the exchange is down");
            assertThat(pool.drain()).isZero();

            assertThat(reopen(pool, retry)).isTrue();
            pool.drain();

            assertThat(recorder.ids()).isEqualTo(idsAfter(retry));
            assertClean(pool, retry ? 4 : 3, retry ? 0 : 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theJournalOfAReopenedShardReplaysTheSameCalls(boolean retry, @TempDir Path directory) {
        try (WorkerPool pool = failing(Pools.tiny(gate)).recordTo(directory).start();
                gate) {
            failAtFrame1(pool);
            assertThat(reopen(pool, retry)).isTrue();
        }
        List<Recorder.Delivery> live = recorder.deliveries();
        throwsLeft.set(1);

        try (Journal journal = Journal.open(directory)) {
            assertThat(journal.ending()).isEqualTo(Journal.Ending.CLEAN);
            assertThat(journal.unhandled()).isEmpty();
            journal.replay(failing(Pools.tiny(gate)));
        }

        List<Recorder.Delivery> replayed = recorder.deliveries().subList(live.size(), recorder.count());
        assertThat(replayed).map(Recorder.Delivery::id).isEqualTo(idsAfter(retry));
        assertThat(replayed).map(Recorder.Delivery::sequence).isEqualTo(idsAfter(retry));
        assertThat(failures.all()).map(Failures.Failure::id).containsExactly(1L, 1L);
    }

    @Test
    void theJournalOfAShardThatStaysFailedListsTheFailedFrameAsUnhandled(@TempDir Path directory) {
        WorkerPool pool = failing(Pools.tiny(gate)).recordTo(directory).start();
        failAtFrame1(pool);
        pool.shutdown(Await.PATIENCE);

        try (Journal journal = Journal.open(directory)) {
            List<Long> unhandled = new ArrayList<>();
            journal.unhandled().forEach(frame -> unhandled.add(Payloads.idOf(frame)));
            assertThat(unhandled).containsExactly(1L, 2L, 3L);
            assertThat(journal.ending()).isEqualTo(Journal.Ending.UNCLEAN);
        }
    }

    @Test
    void retryRestartsAWorkerThatHasSpentItsBudget() {
        WorkerPool pool = counting(false)
                .errorPolicy(ErrorPolicy.RESTART)
                .restartBudget(0, Duration.ofMinutes(1))
                .start();
        try (pool) {
            pool.submit(Pools.anyKey(pool), Payloads.of(1));
            events.await(Kind.SHARD_FAILURE);

            assertThat(pool.retry(0)).isTrue();
            pool.submit(Pools.anyKey(pool), Payloads.of(2));
        }
        assertClean(pool, 1, 1);
    }

    // Errors.

    /** How many frames each handler had seen, at each frame that it handled. */
    private final List<Integer> counts = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anyNumberOfErrorsLeavesTheHandlerItsStateAndTheShardOpen(boolean perKey) {
        WorkerPool pool = counting(perKey).start();
        try (pool) {
            Pools.submitIds(pool, Pools.anyKey(pool), 60);
        }

        assertThat(counts).isEqualTo(IntStream.rangeClosed(1, 30).boxed().toList());
        assertThat(failures.all()).hasSize(30).allMatch(failure -> failure.error() instanceof AssertionError);
        assertThat(events.kinds()).isEmpty();
        assertClean(pool, 30, 30);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theRestartPolicyMakesAFreshHandlerAfterAnError(boolean perKey) {
        WorkerPool pool = counting(perKey).errorPolicy(ErrorPolicy.RESTART).start();
        try (pool) {
            LongStream.of(0, 2, 3, 4, 6).forEach(id -> pool.submit(Pools.anyKey(pool), Payloads.of(id)));
        }

        assertThat(counts).containsExactly(1, 2, 1, 2);
        assertClean(pool, 4, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThrowFromOnStartFailsTheStart(boolean isError) {
        AtomicInteger started = new AtomicInteger();
        AtomicInteger stopped = new AtomicInteger();
        WorkerPool.Builder builder = Shutdowns.quiet(new FrameHandler() {
                    @Override
                    public void onFrame(Frame frame) {}

                    @Override
                    public void onStart(WorkerContext worker) {
                        if (worker.index() == 1 && isError) {
                            throw new AssertionError("no database");
                        } else if (worker.index() == 1) {
                            throw new IllegalArgumentException("no database");
                        }
                        started.incrementAndGet();
                    }

                    @Override
                    public void onStop(WorkerContext worker) {
                        if (worker.index() != 1) {
                            stopped.incrementAndGet();
                        }
                    }
                })
                .name("half-set-up")
                .workers(3);

        assertThatThrownBy(() -> builder.start().close())
                .isInstanceOf(IllegalStateException.class)
                .hasRootCauseMessage("no database");

        assertThat(Pools.threadsOf("half-set-up")).isEmpty();
        assertThat(stopped).hasValue(started.get());
    }

    /** Its handlers count even ids, and throw an {@link Error} at odd ones. */
    private WorkerPool.Builder counting(boolean perKey) {
        Supplier<FrameHandler> counters = () -> {
            AtomicInteger seen = new AtomicInteger();
            return frame -> {
                if (Payloads.idOf(frame) % 2 == 1) {
                    throw new AssertionError("a crossed book");
                }
                counts.add(seen.incrementAndGet());
            };
        };
        WorkerPool.Builder builder =
                Pools.tiny(frame -> {}).errorHandler(failures).listener(events);
        return perKey
                ? builder.handlerPerKey(context -> counters.get()::onFrame)
                : builder.handlerFactory(worker -> counters.get());
    }

    private WorkerPool.Builder failing(WorkerPool.Builder builder) {
        return builder.errorPolicy(ErrorPolicy.FAIL_SHARD)
                .errorHandler(failures)
                .listener(events);
    }

    /** Queues frames 0 to 3, and waits until the second has failed the shard. */
    private void failAtFrame1(WorkerPool pool) {
        Pools.submitIds(pool, Pools.anyKey(pool), 4);
        gate.open();
        events.await(Kind.SHARD_FAILURE);
    }

    private static boolean reopen(WorkerPool pool, boolean retry) {
        return retry ? pool.retry(0) : pool.skip(0);
    }

    private static List<Long> idsAfter(boolean retry) {
        return retry ? List.of(0L, 1L, 2L, 3L) : List.of(0L, 2L, 3L);
    }

    private static void assertClean(WorkerPool pool, long processed, long errors) {
        ShutdownReport report = pool.shutdown(Await.PATIENCE);
        Shutdowns.assertCounts(report, processed, errors, 0);
        assertThat(report.isClean()).as("whether this is clean: %s", report).isTrue();
    }
}
