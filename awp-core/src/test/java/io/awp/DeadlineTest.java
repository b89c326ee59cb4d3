package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.awaitNoThreads;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Stalls;
import io.awp.testing.Threading;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shutdowns that a stuck call keeps from finishing. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "IDLE_NEIGHBOURS"})
class DeadlineTest {
    private static final FrameHandler DIES = frame -> {
        throw new AssertionError("fatal");
    };

    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final Threading threading;

    DeadlineTest(Threading threading) {
        this.threading = threading;
    }

    @Test
    void aStuckShardFreesItsProducersAndIsTheOnlyOneNamed() {
        Duration deadline = Duration.ofMillis(200);
        int stuckThread = threading.threadsFor(2) - 1;
        try (WorkerPool pool = threading
                        .quiet(gate)
                        .name("one-stuck")
                        .workers(2)
                        .handlerFactory(worker -> worker.shard() == 1 ? gate : recorder)
                        .start();
                gate) {
            Key key = pool.keyForShard(1);
            int backlog = fill(pool, key, gate);
            var feeds = Background.runMany("feed", 8, i -> pool.submit(key, Payloads.of(backlog + i)));
            feeds.forEach(Background::awaitParked);
            submitIds(pool, pool.keyForShard(0), 5);
            Await.until("the healthy shard is idle", () -> pool.metrics().processed() == 5);

            ShutdownReport report = pool.shutdown(deadline);

            feeds.forEach(feed -> assertRejected(Reason.CLOSED, feed::join));
            assertCounts(report, 5, 0, backlog);
            assertThat(report.isClean()).isFalse();
            assertThat(report.duration()).isBetween(deadline, PATIENCE);
            assertThat(report.shards())
                    .extracting(ShardReport::isClean, ShardReport::unprocessed, ShardReport::runningCalls)
                    .containsExactly(tuple(true, 0L, List.of()), tuple(false, (long) backlog, report.runningCalls()));
            assertThat(report.runningCalls()).singleElement().satisfies(call -> {
                assertThat(call.activity()).isEqualTo("handler");
                assertThat(call.threadName()).isEqualTo("one-stuck-worker-" + stuckThread);
                assertThat(call.key()).containsSame(key);
                assertThat(call.stack())
                        .extracting(StackTraceElement::getClassName)
                        .contains(Gate.class.getName());
            });
            assertThat(report.toString())
                    .contains("unclean", "\nshard 1: ", "one-stuck-worker-" + stuckThread, "Gate.onFrame")
                    .doesNotContain("shard 0", "worker-" + (1 - stuckThread));
            Await.until(
                    "only the stuck thread is left",
                    () -> threadsOf("one-stuck").size() == 1);
        }
    }

    @Test
    void stuckShardsShareOneDeadlineWhileHealthyOnesDrain() {
        int stuck = 30;
        Duration deadline = Duration.ofSeconds(1);
        var healthy = new Gate(recorder);
        WorkerPool.Builder builder = threading.quiet(gate);
        if (threading != Threading.OWN_THREADS) {
            // Each call can begin only after a rescue from the one before.
            builder.supervisorInterval(Duration.ofMillis(5));
        }
        try (WorkerPool pool = builder.workers(stuck + 2)
                        .handlerFactory(worker -> worker.shard() < stuck ? gate : healthy)
                        .start();
                gate;
                healthy) {
            for (int shard = 0; shard < pool.shardCount(); shard++) {
                submitIds(pool, pool.keyForShard(shard), 5);
            }
            gate.awaitArrivals(stuck);
            pool.requestShutdown(deadline);
            healthy.open();
            ShutdownReport report = pool.shutdown(PATIENCE);

            assertCounts(report, 10, 0, stuck * 5L);
            assertThat(report.duration()).isBetween(deadline, deadline.multipliedBy(stuck / 2));
            assertThat(report.runningCalls()).hasSize(stuck);
            assertThat(report.shards().subList(0, stuck)).allSatisfy(shard -> {
                assertThat(shard.runningCalls()).hasSize(1);
                assertThat(shard.duration()).isBetween(deadline, report.duration());
            });
            assertThat(report.shards().subList(stuck, stuck + 2)).allSatisfy(shard -> {
                assertThat(shard.isClean()).isTrue();
                assertThat(shard.duration())
                        .isPositive()
                        .isLessThan(report.shards().get(0).duration());
            });
        }
    }

    @Test
    void aDeadlineIsKeptWithNobodyWaitingAndTheCallIsNotInterrupted() {
        var worker = new CompletableFuture<WorkerContext>();
        var outcome = new CompletableFuture<String>();
        var release = new CountDownLatch(1);
        WorkerPool pool = threading
                .quiet(gate)
                .handlerFactory(context -> frame -> {
                    worker.complete(context);
                    release.await();
                    outcome.complete("frame " + Payloads.idOf(frame) + ", abandoned " + frame.isAbandoned());
                })
                .start();
        try (pool) {
            submitIds(pool, anyKey(pool), 3);
            Await.until("the call begins", worker::isDone);
            pool.requestShutdown(Duration.ofMillis(10));
            Await.until("the call is left behind", worker.join()::isAbandoned);
        } finally {
            release.countDown();
        }
        awaitNoThreads(pool);
        assertThat(outcome).isCompletedWithValue("frame 0, abandoned true");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLateReturnOrThrowChangesNothing(boolean throwing) {
        var failures = new Failures();
        var late = new Gate(frame -> {
            recorder.onFrame(frame);
            if (throwing) {
                throw new AssertionError("too late");
            }
        });
        try (WorkerPool pool = threading.quiet(late).errorHandler(failures).start();
                late) {
            int backlog = fill(pool, anyKey(pool), late);
            ShutdownReport report = pool.shutdown(Duration.ZERO);
            String text = report.toString();
            PoolMetrics metrics = pool.metrics();

            late.open();
            awaitNoThreads(pool);

            assertThat(recorder.ids()).containsExactly(0L);
            failures.assertNone();
            assertThat(pool.shutdown(PATIENCE)).isSameAs(report).hasToString(text);
            assertCounts(report, 0, 0, backlog);
            Ids.assertInOrder(unprocessedIds(report), backlog);
            assertThat(pool.metrics().callbackErrors()).isEqualTo(metrics.callbackErrors());
            assertThat(pool.metrics())
                    .extracting(PoolMetrics::submitted, PoolMetrics::processed, PoolMetrics::errors)
                    .containsExactly((long) backlog, 0L, 0L);
            assertThat(metrics.shards().get(0).depth()).isEqualTo(backlog);
            assertThat(metrics.shards().get(0).depthBytes())
                    .isBetween(0L, (long) metrics.shards().get(0).ringBytes());
        }
    }

    @ParameterizedTest
    @CsvSource({"onStart,0,2", "error handler,1,1", "onBatchEnd,1,0", "onKeyRetired,1,0", "onStop,1,0"})
    void anyStuckCallbackIsNamed(String activity, int processed, int unprocessed) {
        var trap = new Trap(activity);
        try (WorkerPool pool = threading
                        .quiet(trap)
                        // The start waits this long for a start hook.
                        .stallThreshold(Stalls.THRESHOLD)
                        .errorHandler((frame, error) -> trap.at("error handler"))
                        .start();
                trap) {
            submitIds(pool, anyKey(pool), processed + unprocessed);
            pool.retire(anyKey(pool));
            if (activity.equals("onStop")) {
                Await.until("the key is retired", () -> pool.metrics().keyCount() == 0);
                pool.requestShutdown(Duration.ofMillis(200));
            }
            Await.until(activity + " is stuck", () -> trap.sprung);
            ShutdownReport report = pool.shutdown(Duration.ZERO);

            assertThat(report.isClean()).isFalse();
            assertThat(report.runningCalls()).extracting(RunningCall::activity).containsExactly(activity);
            assertCounts(report, processed, 0, unprocessed);
        }
    }

    @Test
    void aStuckListenerMakesTheReportUncleanButNoShard() {
        var trap = new Trap("listener");
        try (WorkerPool pool = threading
                        .quiet(DIES)
                        .errorPolicy(ErrorPolicy.RESTART)
                        .listener(event -> trap.at("listener"))
                        .start();
                trap) {
            submitIds(pool, anyKey(pool), 1);
            Await.until("the listener is stuck", () -> trap.sprung);
            ShutdownReport report = pool.shutdown(Duration.ofMillis(200));

            assertThat(report.isClean()).isFalse();
            assertThat(report.runningCalls()).extracting(RunningCall::activity).containsExactly("listener");
            assertThat(report.shards()).allMatch(ShardReport::isClean);
            assertCounts(report, 0, 1, 0);
        }
    }

    @Test
    void aDeadlineIsKeptWhileTheSupervisorIsStuckInTheThreadFactory() {
        threading.assumeOwnThreads("a restart on a shared thread needs no new one");
        var trap = new Trap("thread 2");
        var made = new AtomicInteger();
        try (WorkerPool pool = threading
                        .quiet(DIES)
                        .errorPolicy(ErrorPolicy.RESTART)
                        .threadFactory(task -> {
                            trap.at("thread " + made.incrementAndGet());
                            return new Thread(task);
                        })
                        .start();
                trap) {
            submitIds(pool, anyKey(pool), 3);
            Await.until("the restart is stuck", () -> trap.sprung);
            var shutdown = Background.call("shutdown", () -> pool.shutdown(Duration.ZERO));

            assertCounts(shutdown.join(), 0, 1, 2);
            trap.close();
            awaitNoThreads(pool);
            assertThat(pool.metrics().restarts()).isZero();
        }
    }

    /** Blocks in the one callback that it is set for. Frame 1 fails. */
    private static final class Trap implements FrameHandler, AutoCloseable {
        private final CompletableFuture<Boolean> released = new CompletableFuture<>();
        private final String place;
        volatile boolean sprung;

        Trap(String place) {
            this.place = place;
        }

        void at(String here) {
            if (here.equals(place)) {
                sprung = true;
                released.join();
            }
        }

        @Override
        public void onFrame(Frame frame) throws IOException {
            if (Payloads.idOf(frame) == 1) {
                throw new IOException();
            }
        }

        @Override
        public void onStart(WorkerContext worker) {
            at("onStart");
        }

        @Override
        public void onBatchEnd() {
            at("onBatchEnd");
        }

        @Override
        public void onKeyRetired(Key key) {
            at("onKeyRetired");
        }

        @Override
        public void onStop(WorkerContext worker) {
            at("onStop");
        }

        @Override
        public void close() {
            released.complete(true);
        }
    }
}
