package io.awp.journal;

import static io.awp.testing.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.ErrorHandler;
import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.Key;
import io.awp.KeyHandler;
import io.awp.PoolEvent;
import io.awp.Producer;
import io.awp.Router;
import io.awp.StallPolicy;
import io.awp.ThreadlessPool;
import io.awp.Timing;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replay makes the calls of the recorded run again. */
class ReplayTest {
    private static final FrameHandler NOTHING = frame -> {};

    /** Fails some frames with an exception, and fewer with an error, which costs the worker or the key its handler. */
    private static final FrameHandler FAULTY = frame -> {
        long id = Payloads.idOf(frame);
        if (id % 997 == 5) {
            throw new LinkageError("frame " + id);
        } else if (id % 101 == 7) {
            throw new IOException("frame " + id);
        }
    };

    @TempDir
    Path directory;

    private final Transcript live = new Transcript();
    private final Transcript replayed = new Transcript();

    private WorkerPool.Builder recording() {
        return WorkerPool.builder()
                .errorPolicy(ErrorPolicy.RESTART)
                .workers(4)
                .ringBytes(Pools.TINY_RING)
                .recordTo(directory)
                .errorHandler((frame, error) -> {})
                .listener(event -> {})
                .shutdownTimeout(Await.PATIENCE);
    }

    private void replay(WorkerPool.Builder handlers) {
        try (Journal journal = Journal.open(directory)) {
            journal.replay(handlers);
        }
    }

    /** Mixes all kinds of traffic with retirements and moves. It fills a few segments of each shard. */
    private static void drive(WorkerPool pool, long seed) {
        Random random = new Random(seed);
        try (Producer producer = pool.newProducer()) {
            for (int id = 0; id < 20_000; id++) {
                Key key = pool.key(random.nextInt(5) == 0 ? "quotes" : "trades", "S" + random.nextInt(40));
                switch (random.nextInt(60)) {
                    case 0 -> pool.retire(key);
                    case 1 -> pool.moveWorker(random.nextInt(4), random.nextInt(2));
                    case 2 -> pool.executor(key).execute(() -> {});
                    case 3 -> pool.executor(key).executeUrgently(() -> {});
                    case 4 -> pool.submitToAll("marks", "all", Payloads.of(id), id);
                    case 5 -> pool.submit(pool.keyForHash(id), Payloads.of(id));
                    case 6 -> producer.claim(key, 100).abort();
                    case 7 ->
                        Payloads.write(
                                        Payloads.write(producer.claimUnit(pool.key("units", "U"), 3, 40), id)
                                                .next(),
                                        id)
                                .commit();
                    default ->
                        Payloads.write(producer.claim(key, Payloads.lengthFor(id)), id)
                                .flags(random.nextInt())
                                .commit();
                }
            }
        }
    }

    private WorkerPool.Builder busy() {
        return recording()
                .threads(2)
                .conflatedFeeds(256, "quotes")
                .restartBudget(1_000, Duration.ofMillis(1))
                .recordLimit(16 << 20);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void eachWorkersHandlersGetTheSameCalls(long seed) {
        try (WorkerPool pool = busy().tickInterval(Duration.ofMillis(1))
                .handlerFactory(live.handlers(FAULTY))
                .start()) {
            drive(pool, seed);
        }

        replay(WorkerPool.builder().handlerFactory(replayed.handlers(FAULTY)));

        assertThat(replayed.byShard()).isEqualTo(live.byShard());
        assertThat(everything())
                .contains("AFTER_ERROR", "tick ", "retired ", "batch end", "stop", "quotes/", "marks/all");
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 4})
    void eachKeysHandlersGetTheSameCallsAndClockReadings(long seed) {
        try (WorkerPool pool = busy().handlerPerKey(live.keyHandlers(FAULTY)).start()) {
            drive(pool, seed);
        }

        replay(WorkerPool.builder().handlerPerKey(replayed.keyHandlers(FAULTY)));

        assertThat(replayed.byShard()).isEqualTo(live.byShard());
        assertThat(everything()).contains("AFTER_ERROR", "timer ", "retired ", "quotes/");
    }

    private String everything() {
        return live.byShard().toString();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAbandonedCallIsFollowedByANewHandler(boolean perKey) {
        Semaphore stuck = new Semaphore(0);
        FrameHandler stalls = frame -> {
            if (frame.sequence() == 1) {
                stuck.acquireUninterruptibly();
            }
        };
        WorkerPool.Builder builder = recording()
                .workers(1)
                .stallThreshold(Duration.ofMillis(200))
                .stallPolicy(StallPolicy.RESTART)
                .stallGrace(Duration.ZERO);
        WorkerPool pool = (perKey
                        ? builder.handlerPerKey(live.keyHandlers(stalls))
                        : builder.handlerFactory(live.handlers(stalls)))
                .start();
        Pools.submitIds(pool, Pools.anyKey(pool), 200);
        assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
        stuck.release();
        pool.shutdown(Await.PATIENCE);

        replay(
                perKey
                        ? WorkerPool.builder().handlerPerKey(replayed.keyHandlers(NOTHING))
                        : WorkerPool.builder().handlerFactory(replayed.handlers(NOTHING)));

        assertThat(replayed.of(0)).isEqualTo(live.of(0)).anyMatch(line -> line.contains("AFTER_STALL"));
    }

    @Test
    void theNextKeyOfAnIdWhoseRetirementWasAbandonedHasItsOwnLabels() {
        Semaphore stuck = new Semaphore(0);
        WorkerPool pool = recording()
                .workers(1)
                .stallThreshold(Duration.ofMillis(200))
                .stallPolicy(StallPolicy.RESTART)
                .stallGrace(Duration.ZERO)
                .handlerPerKey(context -> new KeyHandler() {
                    @Override
                    public void onFrame(Frame frame) {}

                    @Override
                    public void onRetired() {
                        stuck.acquireUninterruptibly();
                    }
                })
                .start();
        pool.submit("trades", "OLD", Payloads.of(0));
        pool.retire(pool.key("trades", "OLD"));
        assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
        pool.submit("trades", "NEW", Payloads.of(1));
        stuck.release();
        pool.shutdown(Await.PATIENCE);
        List<String> seen = new ArrayList<>();

        replay(WorkerPool.builder()
                .handler(frame -> seen.add(frame.key().symbol() + frame.key().id())));

        assertThat(seen).containsExactly("OLD0", "NEW0");
    }

    @Test
    void aCallThatWaitsForATimeBeyondTheRecordedOnesEnds() {
        try (WorkerPool pool = recording()
                .handlerPerKey(context -> frame -> context.nanoTime())
                .start()) {
            Pools.submitIds(pool, Pools.anyKey(pool), 2);
        }
        AtomicInteger ended = new AtomicInteger();

        replay(WorkerPool.builder().handlerPerKey(context -> frame -> {
            long deadline = context.nanoTime() + TimeUnit.MINUTES.toNanos(1);
            while (context.nanoTime() < deadline) {
                Thread.onSpinWait();
            }
            ended.incrementAndGet();
        }));

        assertThat(ended).hasValue(2);
    }

    @Test
    void itGoesOnAfterAFactoryOrAnErrorHandlerThatThrewWhenRecorded() {
        HandlerFactory once = worker -> {
            if (worker.startReason() != WorkerContext.StartReason.POOL_START) {
                throw new IllegalStateException("no second handler");
            }
            return frame -> {
                throw new LinkageError("ends the worker");
            };
        };
        AtomicInteger reported = new AtomicInteger();
        ErrorHandler broken = (frame, error) -> {
            reported.incrementAndGet();
            throw new IllegalStateException("no report");
        };
        EventLog events = new EventLog();
        try (WorkerPool pool = recording()
                .workers(1)
                .handlerFactory(once)
                .errorHandler(broken)
                .restartBudget(1, Duration.ofHours(1))
                .listener(events)
                .start()) {
            pool.submit(Pools.anyKey(pool), Payloads.of(0));
            events.await(PoolEvent.Kind.SHARD_FAILURE);
            pool.shutdown(PATIENCE);
        }

        replay(WorkerPool.builder().handlerFactory(once).errorHandler(broken));

        assertThat(reported).hasValue(2);
    }

    @Test
    void framesKeepTheirSubmitTimesAndOddLabelsAndComeOnTheCallersThread() {
        List<String> seen = new ArrayList<>();
        FrameHandler handler = frame -> seen.add(frame.key().feed()
                + frame.key().symbol() + frame.submitNanos() + " " + Arrays.toString(frame.toByteArray())
                + Thread.currentThread().getName());
        try (ThreadlessPool pool =
                recording().workers(1).timestamps(true).handler(handler).startThreadless()) {
            pool.submit("\ud800", "\u00e9\n", new byte[0]);
            pool.submit("f".repeat(256), "s".repeat(256), Payloads.of(1, Pools.LARGEST));
        }
        List<String> recorded = List.copyOf(seen);
        seen.clear();

        replay(WorkerPool.builder().handler(handler));

        assertThat(seen).hasSize(2).isEqualTo(recorded);
    }

    @Test
    void itCanKeepToOneShardAndStopAtASequence() {
        try (WorkerPool pool = recording().handler(NOTHING).start()) {
            for (int shard = 0; shard < 4; shard++) {
                Pools.submitIds(pool, pool.keyForShard(shard), 50);
            }
        }
        List<String> seen = new ArrayList<>();
        WorkerPool.Builder handlers =
                WorkerPool.builder().handler(frame -> seen.add(frame.key().shard() + ":" + frame.sequence()));

        try (Journal journal = Journal.open(directory)) {
            journal.shards().get(2).replay(handlers, 2);
            assertThat(seen).containsExactly("2:0", "2:1", "2:2");
            seen.clear();
            journal.shards().get(1).replay(handlers);
            assertThat(seen).hasSize(50).allMatch(line -> line.startsWith("1:"));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> journal.shards().get(1).replay(handlers, -1));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> journal.replay(WorkerPool.builder()))
                    .withMessageContaining("no handler");
        }
    }

    @Test
    void anIdIsRetiredOnOneShardBeforeItsNextKeyComesOnAnother() {
        List<String> seen = new ArrayList<>();
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                seen.add("frame " + frame.key() + frame.key().id());
            }

            @Override
            public void onKeyRetired(Key key) {
                seen.add("retired " + key + key.id());
            }
        };
        try (ThreadlessPool pool = recording().handler(handler).startThreadless()) {
            for (int i = 0; i < 20; i++) {
                pool.submit("trades", "S" + i, Payloads.of(i));
                pool.retire(pool.key("trades", "S" + i));
                pool.drain();
            }
        }
        List<String> recorded = List.copyOf(seen);
        seen.clear();

        replay(WorkerPool.builder().handler(handler));

        assertThat(seen).isEqualTo(recorded).hasSize(40).allMatch(line -> line.endsWith("0"));
    }

    @Test
    void whatHandlersSubmitToTheirPoolIsDroppedAndItsKeysAreTheRecordedOnes() {
        List<String> seen = new ArrayList<>();
        AtomicInteger tasks = new AtomicInteger();
        List<Boolean> replays = new ArrayList<>();
        HandlerFactory forwarder = worker -> {
            WorkerPool own = worker.pool();
            Key derived = own.key("derived", "X");
            Producer producer = own.newProducer();
            replays.add(worker.isReplay());
            return frame -> {
                seen.add(Transcript.describe(frame) + (frame.key() == derived) + own.shardCount());
                if (frame.key() != derived) {
                    own.submit(derived, frame);
                    Payloads.write(producer.claim(derived, 20), 7).commit();
                    own.executor(derived).execute(tasks::incrementAndGet);
                }
            };
        };
        try (ThreadlessPool pool =
                recording().workers(1).handlerFactory(forwarder).startThreadless()) {
            for (int id = 0; id < 100; id++) {
                pool.submit(Pools.anyKey(pool), Payloads.of(id));
                pool.drain();
            }
        }
        List<String> recorded = List.copyOf(seen);
        seen.clear();

        replay(WorkerPool.builder().handlerFactory(forwarder));

        assertThat(seen).hasSize(300).isEqualTo(recorded);
        assertThat(tasks).hasValue(100);
        assertThat(replays).containsExactly(false, true);
    }

    @Test
    void aKeyThatAHandlerMakesHasItsRecordedIdAndShardThoughTheIdWasReused() {
        List<String> seen = new ArrayList<>();
        HandlerFactory factory = worker -> frame -> {
            if (frame.key().feed().equals("trades")) {
                Key bars = worker.pool().key("bars", frame.key().symbol());
                seen.add(bars + " " + bars.id() + " " + bars.shard());
                worker.pool().submit(bars, frame);
            }
        };
        try (ThreadlessPool pool =
                recording().router(Router.mixed()).handlerFactory(factory).startThreadless()) {
            for (int id = 0; id < 60; id++) {
                pool.submit("trades", "S" + id % 7, Payloads.of(id));
                pool.drain();
                if (id % 5 == 4) {
                    pool.keys().forEach(pool::retire);
                    pool.drain();
                }
            }
        }
        List<String> recorded = List.copyOf(seen);
        seen.clear();

        replay(WorkerPool.builder().handlerFactory(factory));

        assertThat(seen).hasSize(60).isEqualTo(recorded);
    }

    @Test
    void aQuietShardsFrameDoesNotJumpAheadOfOtherShardsEarlierOnes() {
        try (ThreadlessPool pool = recording().handler(NOTHING).startThreadless()) {
            for (int id = 0; id < 12; id++) {
                pool.submit(pool.keyForShard(id % 5 == 0 ? 0 : 1), Payloads.of(id));
                pool.drain();
            }
        }
        List<Long> ids = new ArrayList<>();

        replay(WorkerPool.builder().handler(frame -> ids.add(Payloads.idOf(frame))));

        assertThat(ids).isEqualTo(RecordingTest.range(0, 12));
    }

    @Test
    void aCallMaySubmitMoreThanARingHoldsAndMoveAWorker() {
        List<Long> sent = new ArrayList<>();
        HandlerFactory factory = worker -> frame -> {
            if (worker.shard() == 0) {
                for (long id = 0; id < 200; id++) {
                    worker.pool().submit(worker.pool().keyForShard(1), Payloads.of(id));
                    sent.add(id);
                }
                worker.pool().moveWorker(2, 3);
            }
        };
        try (WorkerPool pool = recording().handlerFactory(factory).start()) {
            pool.submit(pool.keyForShard(0), Payloads.of(0));
            assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
        }
        sent.clear();

        replay(WorkerPool.builder().handlerFactory(factory));

        assertThat(sent).isEqualTo(RecordingTest.range(0, 200));
    }

    @Test
    void aThrowThatTheRecordedCallDidNotMakeEndsItUnlessTheErrorHandlerTakesIt() {
        try (WorkerPool pool = recording().workers(1).handler(NOTHING).start()) {
            Pools.submitIds(pool, Pools.anyKey(pool), 3);
        }
        FrameHandler broken = frame -> {
            throw new IllegalStateException("new bug");
        };
        List<Long> failed = new ArrayList<>();
        ErrorHandler errors = (frame, error) -> failed.add(frame.sequence());

        assertThatIllegalStateException()
                .isThrownBy(() -> replay(WorkerPool.builder().handler(broken)))
                .withMessage("new bug");
        replay(WorkerPool.builder().handler(broken).errorHandler(errors));
        assertThatThrownBy(
                        () -> replay(WorkerPool.builder().errorHandler(errors).handler(frame -> {
                            throw new LinkageError("worse");
                        })))
                .hasMessage("worse");

        assertThat(failed).containsExactly(0L, 1L, 2L, 0L);
    }

    @Test
    @Tag("large")
    void itStreamsAJournalThatIsFarLargerThanItsMemory() throws Exception {
        ForkedJvm.of(Streams.class)
                .flags("-Xmx16m", "-XX:MaxDirectMemorySize=4m")
                .run(directory.toString());
    }

    static final class Streams {
        private static final int FRAMES = 100_000;

        public static void main(String[] args) {
            Path directory = Path.of(args[0]);
            try (WorkerPool pool = WorkerPool.builder()
                    .workers(2)
                    .timing(Timing.OFF)
                    .recordTo(directory)
                    .handler(NOTHING)
                    .start()) {
                byte[] payload = Payloads.of(1, 1_000);
                for (int i = 0; i < FRAMES; i++) {
                    pool.submit(pool.keyForShard(i % 2), payload);
                }
            }
            AtomicLong bytes = new AtomicLong();
            try (Journal journal = Journal.open(directory)) {
                journal.replay(WorkerPool.builder().handler(frame -> bytes.addAndGet(frame.length())));
            }
            assertThat(bytes).hasValue(FRAMES * 1_000L);
        }
    }
}
