package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Whatever throws or blocks in the care of one shard, the other shards are supervised and the shutdown ends. */
class SupervisionFaultTest {
    private static final long FATAL = 100;
    private static final long UNSPEAKABLE = 101;
    private static final long STUCK = 102;

    private final EventLog events = new EventLog();
    private final Recorder recorder = new Recorder();

    /** An error that runs an action whenever it is described. */
    private static final class Unspeakable extends Error {
        private static final long serialVersionUID = 1L;

        private final transient Runnable action;

        Unspeakable(Runnable action) {
            this.action = action;
        }

        @Override
        public String getMessage() {
            action.run();
            return "at last";
        }
    }

    /** Returns two workers, which die of the frames that are meant to kill them. */
    private WorkerPool.Builder mortal(Runnable onDescribed) {
        return quiet(frame -> {
                    long id = Payloads.idOf(frame);
                    if (id == FATAL) {
                        throw new AssertionError("fatal frame");
                    } else if (id == UNSPEAKABLE) {
                        throw new Unspeakable(onDescribed);
                    }
                    recorder.onFrame(frame);
                })
                .errorPolicy(ErrorPolicy.RESTART)
                .workers(2)
                .listener(events);
    }

    private void assertShardOneIsRestarted(WorkerPool pool) {
        int before = recorder.count();
        pool.submit(pool.keyForShard(1), Payloads.of(FATAL));
        pool.submit(pool.keyForShard(1), Payloads.of(1));
        recorder.awaitCount(before + 1);
        assertThat(pool.metrics().workers().get(1).restarts()).isEqualTo(1);
    }

    private static ShutdownReport shutDownSoon(WorkerPool pool) {
        return Background.call("shutdown", () -> pool.shutdown(Duration.ofMillis(100)))
                .join();
    }

    /** Spends shard 0's budget of one restart, and then kills its worker again. */
    private static void exhaustShardZero(WorkerPool pool) {
        try (Producer producer = pool.newProducer();
                Claim first = producer.claim(pool.keyForShard(0), Payloads.SMALL)) {
            pool.submit(pool.keyForShard(0), Payloads.of(UNSPEAKABLE));
            Payloads.write(first, UNSPEAKABLE).commit();
        }
    }

    @Test
    void anErrorWhoseMessageThrowsFailsOnlyItsShardAndCanBePrinted() {
        WorkerPool pool = mortal(() -> {
                    throw new IllegalStateException("no message");
                })
                .restartBudget(1, Duration.ofHours(1))
                .start();
        exhaustShardZero(pool);

        assertThat(events.await(Kind.SHARD_FAILURE).toString()).contains("Unspeakable");
        assertThat(events.await(Kind.RESTART).toString()).contains("Unspeakable");
        assertRejected(Reason.SHARD_FAILED, () -> pool.submit(pool.keyForShard(0), Payloads.of(0)));
        assertShardOneIsRestarted(pool);
        ShutdownReport report = pool.shutdown(PATIENCE);
        assertCounts(report, 1, 3, 0);
        assertThat(report.toString()).contains("Unspeakable");
    }

    @Test
    void anErrorWhoseMessageBlocksHoldsUpNeitherAnotherShardNorTheShutdown() {
        try (var message = new Snag(recorder)) {
            WorkerPool pool =
                    mortal(message::hold).restartBudget(1, Duration.ofHours(1)).start();
            exhaustShardZero(pool);
            message.awaitHeld(1);

            assertShardOneIsRestarted(pool);
            assertThat(shutDownSoon(pool).errors()).isEqualTo(3);
        }
    }

    @Test
    void aThreadFactoryThatBlocksIsReportedAndHoldsUpNeitherAnotherShardNorTheShutdown() {
        var made = new AtomicInteger();
        try (var factory = new Snag(recorder)) {
            WorkerPool pool = mortal(() -> {})
                    .stallThreshold(Duration.ofSeconds(1))
                    .stallPolicy(StallPolicy.REPORT)
                    .threadFactory(task -> {
                        if (made.incrementAndGet() == 3) {
                            factory.hold();
                        }
                        var thread = new Thread(task);
                        thread.setDaemon(true);
                        return thread;
                    })
                    .start();
            pool.submit(pool.keyForShard(0), Payloads.of(FATAL));
            pool.submit(pool.keyForShard(0), Payloads.of(7));
            factory.awaitHeld(1);

            assertShardOneIsRestarted(pool);
            Await.until(
                    "the factory is reported",
                    () -> events.all(Kind.STALL).stream().anyMatch(stall -> stall.shard() == 0));
            assertThat(unprocessedIds(shutDownSoon(pool))).containsExactly(7L);
        }
    }

    @Test
    void aRestartThatWaitsForDirectMemoryDelaysNoOtherShard() throws Exception {
        ForkedJvm.of(NoThirdRing.class).flags("-XX:MaxDirectMemorySize=12m").run();
    }

    /**
     * The JDK tries for half a second before it denies direct memory. On a crowded machine another restart may take as long,
     * so there are several attempts. None succeeds if one restart waits for the other.
     */
    static final class NoThirdRing {
        public static void main(String[] args) {
            assertThat(IntStream.range(0, 5).anyMatch(attempt -> restartOvertakes()))
                    .as("whether shard 1 was restarted while shard 0 waited for memory")
                    .isTrue();
        }

        private static boolean restartOvertakes() {
            var events = new EventLog();
            FrameHandler fatal = frame -> {
                throw new AssertionError("fatal frame");
            };
            try (var snag = new Snag(fatal, STUCK)) {
                WorkerPool pool = watched(snag, events)
                        .errorHandler((frame, error) -> {})
                        .workers(2)
                        .ringBytes(4 << 20)
                        .start();
                pool.submit(pool.keyForShard(0), Payloads.of(STUCK));
                Await.until(
                        "a ring is asked for",
                        () -> isAllocating() || events.kinds().contains(Kind.SHARD_FAILURE));
                pool.submit(pool.keyForShard(1), Payloads.of(FATAL));

                assertThat(events.await(Kind.RESTART).shard()).isEqualTo(1);
                assertThat(events.await(Kind.SHARD_FAILURE).cause().orElseThrow())
                        .hasMessageContaining("MaxDirectMemorySize");
                snag.release();
                pool.halt(PATIENCE);
                return events.kinds().indexOf(Kind.RESTART) < events.kinds().indexOf(Kind.SHARD_FAILURE);
            }
        }

        private static boolean isAllocating() {
            letPass(Duration.ofMillis(5));
            return Thread.getAllStackTraces().values().stream()
                    .flatMap(Arrays::stream)
                    .anyMatch(frame -> frame.getMethodName().equals("allocateDirect"));
        }
    }

    @Test
    void userCodeThatHoldsTheMonitorsOfThePoolsThreadsStopsNeitherARestartNorTheShutdown() {
        WorkerPool pool = mortal(() -> {}).name("monitors").start();
        List<Thread> threads = threadsOf("monitors-");
        assertThat(threads).hasSizeGreaterThanOrEqualTo(3);
        try (var holders = new Snag(recorder)) {
            for (Thread thread : threads) {
                Background.run("holder", () -> {
                    synchronized (thread) {
                        holders.hold();
                    }
                });
            }
            holders.awaitHeld(threads.size());

            assertShardOneIsRestarted(pool);
            assertCounts(shutDownSoon(pool), 1, 1, 0);
        }
    }

    @Test
    void aSlowListenerDelaysOnlyLaterEvents() {
        var gate = new Gate(recorder);
        var listener = new Snag(recorder);
        var room = new CountDownLatch(1);
        WorkerPool pool = quiet(frame -> {
                    if (Payloads.idOf(frame) == FATAL && frame.key().shard() == 1) {
                        throw new AssertionError("fatal frame");
                    }
                    gate.onFrame(frame);
                })
                .errorPolicy(ErrorPolicy.RESTART)
                .workers(2)
                .listener(event -> {
                    listener.hold();
                    events.onEvent(event);
                })
                .start();
        try (pool;
                gate;
                listener) {
            pool.submit(pool.keyForShard(1), Payloads.of(FATAL));
            listener.awaitHeld(1);
            Pools.fill(pool, pool.keyForShard(0), gate);
            pool.onRoom(pool.keyForShard(0), Payloads.SMALL, room::countDown);
            assertThat(room.getCount()).isEqualTo(1);

            gate.open();
            Await.until("the callback runs", () -> room.getCount() == 0);
            pool.submit(pool.keyForShard(1), Payloads.of(FATAL));
            Await.until(
                    "the second restart", () -> pool.metrics().workers().get(1).restarts() == 2);
            assertThat(events.kinds()).isEmpty();
        }
        assertThat(events.kinds()).containsExactly(Kind.RESTART, Kind.RESTART);
    }
}
