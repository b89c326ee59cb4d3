package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Stalls.GRACE;
import static io.awp.testing.Stalls.THRESHOLD;
import static io.awp.testing.Stalls.letPass;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.ShardMetrics.State;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Failures.Failure;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a shard fails. In all of them it fails alone, says why, and keeps its backlog. */
class ShardFailureTest {
    private final Recorder recorder = new Recorder();
    private final Recorder healthy = new Recorder();
    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final Error fatal = new LinkageError("fatal");

    private void die(Frame frame) {
        recorder.onFrame(frame);
        throw fatal;
    }

    private WorkerPool.Builder twoShards(FrameHandler doomed) {
        return tiny(doomed)
                .errorPolicy(ErrorPolicy.RESTART)
                .stallPolicy(StallPolicy.RESTART)
                .workers(2)
                .handlerFactory(worker -> worker.shard() == 0 ? doomed : healthy)
                .listener(events)
                .errorHandler(failures);
    }

    private WorkerPool.Builder twoWatchedShards(Snag doomed) {
        return twoShards(doomed).stallThreshold(THRESHOLD).stallGrace(GRACE);
    }

    private Throwable feedUntilItFails(WorkerPool.Builder builder, long firstUnprocessed) {
        return feedUntilItFails(builder, new Snag(recorder), firstUnprocessed);
    }

    /** Feeds shard 0 until it fails, checks what all failures have in common, and returns the cause. */
    private Throwable feedUntilItFails(WorkerPool.Builder builder, Snag snag, long firstUnprocessed) {
        WorkerPool pool = builder.start();
        Throwable cause;
        try (snag) {
            Key key = pool.keyForShard(0);
            assertRejected(Reason.SHARD_FAILED, Background.run("feed", () -> submitIds(pool, key, 100_000))::join);
            PoolEvent failure = events.await(Kind.SHARD_FAILURE);
            cause = failure.cause().orElseThrow();
            assertThat(failure.shard()).isZero();
            assertThatThrownBy(() -> pool.trySubmit(key, Payloads.of(0)))
                    .cause()
                    .isSameAs(cause);
            assertThat(pool.metrics().shards())
                    .extracting(ShardMetrics::state)
                    .containsExactly(State.FAILED, State.OPEN);
            submitIds(pool, pool.keyForShard(1), 200);
        } finally {
            pool.shutdown(PATIENCE);
        }
        Ids.assertInOrder(healthy.ids(), 200);
        assertThat(events.all(Kind.SHARD_FAILURE)).hasSize(1);
        ShardReport report = pool.shutdown(PATIENCE).shards().get(0);
        assertThat(report.failure()).containsSame(cause);
        assertThat(report.processed() + report.errors()).isEqualTo(firstUnprocessed);
        assertThat(report.unprocessedFrames().stream().map(Payloads::idOf).toList())
                .isEqualTo(LongStream.range(firstUnprocessed, report.submitted())
                        .boxed()
                        .toList());
        return cause;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void underFailShardTheFirstFailedFrameHeadsTheBacklog(boolean withAnError) {
        var rejected = new IOException("order rejected");
        FrameHandler handler = frame -> {
            if (frame.sequence() == 70) {
                if (withAnError) {
                    throw fatal;
                }
                throw rejected;
            }
        };
        Throwable cause = feedUntilItFails(twoShards(handler).errorPolicy(ErrorPolicy.FAIL_SHARD), 70);
        assertThat(cause).isSameAs(withAnError ? fatal : rejected);
        assertThat(failures.all()).containsExactly(new Failure(70, cause));
        assertThat(events.kinds()).containsExactly(Kind.SHARD_FAILURE);
    }

    @Test
    void aReportNamesAShardThatFailedOnItsLastFrame() {
        WorkerPool pool = twoShards(frame -> {
                    throw new IllegalStateException("bad order");
                })
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .start();
        pool.submit(pool.keyForShard(0), Payloads.of(0));

        ShutdownReport report = pool.shutdown(Await.PATIENCE);

        assertThat(report.isClean()).isFalse();
        assertThat(report.toString()).contains("shard 0", "bad order");
    }

    @Test
    void underFailShardAnAbandonedFrameIsTheLast() {
        var snag = new Snag(recorder, 0);
        Throwable cause = feedUntilItFails(twoWatchedShards(snag).errorPolicy(ErrorPolicy.FAIL_SHARD), snag, 1);
        assertThat(cause).isInstanceOf(OutcomeUnknownException.class);
        assertThat(failures.all()).containsExactly(new Failure(0, cause));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void deathsUseUpTheRestartBudget(int budget) {
        assertThat(feedUntilItFails(twoShards(this::die).restartBudget(budget, Duration.ofHours(1)), budget + 1))
                .hasMessageContaining("restartBudget of " + budget)
                .hasRootCause(fatal);
        assertThat(events.all(Kind.RESTART)).hasSize(budget);
    }

    @Test
    void theDefaultBudgetIsTenAMinute() {
        assertThat(feedUntilItFails(twoShards(this::die), 11)).hasMessageContaining("10 in PT1M");
    }

    @Test
    void stallsUseUpTheRestartBudget() {
        var snag = new Snag(recorder, 0, 1, 2);
        assertThat(feedUntilItFails(twoWatchedShards(snag).restartBudget(2, Duration.ofHours(1)), snag, 3))
                .hasMessageContaining("restartBudget of 2")
                .hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThat(failures.all()).extracting(Failure::id).containsExactly(0L, 1L);
    }

    @Test
    void eachShardHasABudgetOfItsOwnThatComesBackWithTime() {
        Duration window = Duration.ofMillis(200);
        try (WorkerPool pool =
                twoShards(recorder).handler(this::die).restartBudget(1, window).start()) {
            for (int round = 1; round <= 2; round++) {
                submitIds(pool, pool.keyForShard(0), 1);
                submitIds(pool, pool.keyForShard(1), 1);
                events.await(Kind.RESTART, 2 * round);
                letPass(window);
            }
        }
        assertThat(events.kinds()).hasSize(4).containsOnly(Kind.RESTART);
    }

    @Test
    void abandonedThreadsAreCapped() {
        var snag = new Snag(recorder, 0, 1);
        assertThat(feedUntilItFails(twoWatchedShards(snag).maxAbandonedThreads(1), snag, 2))
                .hasMessageContaining("maxAbandonedThreads");
        assertThat(events.all(Kind.RESTART)).hasSize(1);
    }

    @Test
    void anAbandonedThreadThatHasEndedLeavesRoomUnderTheCap() {
        var first = new Snag(recorder, 0);
        var second = new Snag(first, 1);
        try (WorkerPool pool = twoWatchedShards(second).maxAbandonedThreads(1).start();
                first;
                second) {
            pool.submit(pool.keyForShard(0), Payloads.of(0));
            events.await(Kind.RESTART);
            first.release();
            Await.until("the old thread ends", () -> !first.awaitHeld(1).isAlive());

            pool.submit(pool.keyForShard(0), Payloads.of(1));
            events.await(Kind.RESTART, 2);
        }
        assertThat(events.kinds()).doesNotContain(Kind.SHARD_FAILURE);
    }

    @Test
    void withoutSupervisionADeathIsFinal() {
        assertThat(feedUntilItFails(twoShards(this::die).supervised(false), 1))
                .hasMessageContaining("supervision is off")
                .hasRootCause(fatal);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThreadCannotBeStarted(boolean afterAStall) {
        var exhausted = new OutOfMemoryError("unable to create native thread");
        var made = new AtomicInteger();
        ThreadFactory onlyTwo = work -> made.incrementAndGet() <= 2
                ? new Thread(work)
                : new Thread(work) {
                    @Override
                    public synchronized void start() {
                        throw exhausted;
                    }
                };
        var snag = new Snag(recorder, 0);
        WorkerPool.Builder builder = afterAStall ? twoWatchedShards(snag) : twoShards(this::die);
        assertThat(feedUntilItFails(builder.threadFactory(onlyTwo), snag, 1))
                .hasMessageContaining("a thread could not be started")
                .hasRootCause(exhausted);
        assertThat(events.all(Kind.RESTART)).isEmpty();
    }

    @Test
    void aRingCannotBeAllocated() throws Exception {
        assertThat(ForkedJvm.of(RoomForTwoRings.class)
                        .flags("-XX:MaxDirectMemorySize=3m")
                        .run())
                .isEmpty();
    }

    static final class RoomForTwoRings {
        public static void main(String[] args) {
            var test = new ShardFailureTest();
            var snag = new Snag(test.recorder, 0);
            assertThat(test.feedUntilItFails(test.twoWatchedShards(snag).ringBytes(1 << 20), snag, 1))
                    .hasMessageContainingAll("a ring could not be made", "MaxDirectMemorySize");
        }
    }
}
