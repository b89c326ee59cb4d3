package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Stalls;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The default stall policy, under which a stuck call costs only its key, or else its shard waits. */
class IsolationTest {
    /** A frame with this id, or a greater one, waits at the gate. */
    private static final long STUCK = 1_000_000;

    /** Long enough for a worker to do what it must not. */
    private static final Duration A_WHILE = Duration.ofMillis(60);

    private static final int LAPS_OF_FRAMES = 300;

    private final EventLog events = new EventLog();
    private final Failures failures = new Failures();
    private final AtomicLong clock = new AtomicLong();
    private final Map<String, List<Object>> calls = new ConcurrentHashMap<>();
    private final Map<String, Gate> gates = new ConcurrentHashMap<>();
    private final Map<Long, Step> steps = new ConcurrentHashMap<>();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();
    private final List<WorkerPool> pools = new ArrayList<>();

    /** What a frame's call does once it is through the gate. */
    private interface Step {
        void run(KeyContext context) throws Exception;
    }

    /** Notes its making, each frame's id as the call ends, each timer and its retirement. */
    private final class Book implements KeyHandler {
        private final KeyContext context;
        private final String symbol;
        private final AtomicBoolean busy = new AtomicBoolean();

        Book(KeyContext context) {
            this.context = context;
            this.symbol = context.key().symbol();
            note(symbol, "made");
        }

        @Override
        public void onFrame(Frame frame) throws Exception {
            checkAlone();
            busy.set(true);
            try {
                if (Payloads.idOf(frame) >= STUCK) {
                    gate(symbol).onFrame(frame);
                }
                if (Thread.currentThread().isInterrupted() || frame.isAbandoned()) {
                    faults.add("a call of " + symbol + " was interrupted or abandoned");
                }
                long id = Payloads.idOf(frame);
                steps.getOrDefault(id, unused -> {}).run(context);
                note(symbol, id);
            } finally {
                busy.set(false);
            }
        }

        @Override
        public void onTimer(int timer, long deadlineNanos) {
            checkAlone();
            if (timer == 63) {
                waitAtGate(symbol);
            }
            note(symbol, "timer " + timer);
        }

        @Override
        public void onRetired() {
            checkAlone();
            note(symbol, "retired");
        }

        private void checkAlone() {
            if (busy.get()) {
                faults.add("two calls of " + symbol + " overlapped");
            }
        }
    }

    @AfterEach
    void shutDown() {
        gates.values().forEach(Gate::open);
        for (WorkerPool pool : pools) {
            pool.halt(Await.PATIENCE);
            Shutdowns.awaitNoThreads(pool);
        }
        assertThat(faults).isEmpty();
    }

    @Test
    void otherKeysGoOnWithTheirStateAndTimers() {
        WorkerPool pool = start(perKey());
        steps.put(1L, context -> context.schedule(1, 10));
        send(pool, "ETH", 1);

        PoolEvent restart = stick(pool, "BTC");
        send(pool, "ETH", 2);
        awaitCalls("ETH", "made", 1L, 2L);
        clock.set(10);

        awaitCalls("ETH", "made", 1L, 2L, "timer 1");
        assertThat(calls("BTC")).containsExactly("made");
        assertThat(restart.cause()).isEmpty();
        assertThat(events.kinds()).startsWith(Kind.STALL, Kind.RESTART);
    }

    @Test
    void aLaterPriceIsHandledAfterTheStuckOneByTheSameHandler() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        send(pool, "BTC", 200);
        passBy(pool, 1);

        gate("BTC").open();

        awaitCalls("BTC", "made", STUCK, 200L);
        events.await(Kind.RECOVERY);
        assertCleanShutdown(pool, 3, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theStuckCallIsNotInterruptedSoASharedChannelStaysOpen(boolean keyed, @TempDir Path directory)
            throws IOException {
        try (FileChannel channel =
                FileChannel.open(directory.resolve("orders"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            FrameHandler writer = frame -> {
                gate("BTC").onFrame(frame);
                channel.write(frame.asByteBuffer());
            };
            WorkerPool.Builder builder = watched(writer).stallGrace(Stalls.GRACE);
            WorkerPool pool = start(keyed ? builder.handlerPerKey(context -> writer::onFrame) : builder);
            send(pool, "BTC", 1);
            events.await(keyed ? Kind.RESTART : Kind.STALL);
            Stalls.letPass(A_WHILE);

            gate("BTC").open();

            assertCleanShutdown(pool, 1, 0);
            assertThat(channel.size()).isEqualTo(Payloads.lengthFor(1));
        }
    }

    @Test
    void framesTasksAndTimersAreHeldInOrder() {
        WorkerPool pool = start(perKey());
        steps.put(1L, context -> context.schedule(1, 10));
        send(pool, "BTC", 1);
        stick(pool, "BTC");
        KeyExecutor executor = pool.executor(key(pool, "BTC"));
        send(pool, "BTC", 2);
        executor.execute(() -> note("BTC", "task"));
        send(pool, "BTC", 3);
        executor.executeUrgently(() -> note("BTC", "urgent"));
        clock.set(10);
        steps.put(4L, context -> context.schedule(2, 10));
        send(pool, "ETH", 4);
        awaitCalls("ETH", "made", 4L, "timer 2");
        assertThat(calls("BTC")).containsExactly("made", 1L);

        gate("BTC").open();

        awaitCalls("BTC", "made", 1L, STUCK, "urgent", 2L, "task", 3L, "timer 1");
        assertCleanShutdown(pool, 7, 0);
    }

    @Test
    void theStuckCallSetsMovesAndCancelsTimers() {
        WorkerPool pool = start(perKey());
        steps.put(1L, context -> {
            context.schedule(1, 10);
            context.schedule(2, 10);
        });
        steps.put(STUCK, context -> {
            context.cancel(1);
            context.schedule(2, 30);
            context.schedule(3, 15);
        });
        send(pool, "BTC", 1);
        stick(pool, "BTC");
        clock.set(20);
        steps.put(4L, context -> context.schedule(4, 20));
        send(pool, "ETH", 4);
        awaitCalls("ETH", "made", 4L, "timer 4");

        gate("BTC").open();

        awaitCalls("BTC", "made", 1L, STUCK, "timer 3");
        clock.set(30);
        awaitCalls("BTC", "made", 1L, STUCK, "timer 3", "timer 2");
        failures.assertNone();
    }

    @ParameterizedTest
    @ValueSource(strings = {"task", "urgent task", "timer"})
    void aStuckTaskOrTimerIsIsolatedAsAFrameIs(String kind) {
        WorkerPool pool = start(perKey());
        steps.put(1L, context -> context.schedule(63, 10));
        send(pool, "BTC", 1);
        awaitCalls("BTC", "made", 1L);
        Runnable task = () -> {
            waitAtGate("BTC");
            note("BTC", kind);
        };
        switch (kind) {
            case "task" -> pool.executor(key(pool, "BTC")).execute(task);
            case "urgent task" -> pool.executor(key(pool, "BTC")).executeUrgently(task);
            default -> clock.set(10);
        }
        awaitIsolation(pool, "BTC", 1);
        send(pool, "BTC", 2);
        passBy(pool, 3);
        assertThat(calls("BTC")).containsExactly("made", 1L);

        gate("BTC").open();

        awaitCalls("BTC", "made", 1L, kind.equals("timer") ? "timer 63" : kind, 2L);
        assertCleanShutdown(pool, kind.equals("timer") ? 3 : 4, 0);
    }

    @Test
    void aKeyThatIsStuckInItsFactoryKeepsTheHandlerThatIsMade() {
        WorkerPool pool = start(perKey().handlerPerKey(context -> {
            if (context.key().symbol().equals("BTC")) {
                waitAtGate("BTC");
                context.schedule(1, 0);
            }
            return new Book(context);
        }));
        send(pool, "BTC", 1);
        awaitIsolation(pool, "BTC", 1);
        send(pool, "BTC", 2);
        passBy(pool, 3);

        gate("BTC").open();

        awaitCalls("BTC", "made", 1L, 2L, "timer 1");
    }

    @ParameterizedTest
    @EnumSource(
            value = RingMode.class,
            names = {"SPSC", "MPSC"})
    void theStuckAndTheHeldFramesKeepTheirBytesOverLapsOfTheRing(RingMode mode) {
        WorkerPool pool = start(perKey().ringMode(mode));
        stick(pool, "BTC");
        send(pool, "BTC", 1, 2);
        send(pool, "ETH", LongStream.range(0, LAPS_OF_FRAMES).toArray());
        awaitCalls("ETH", madeAnd(LongStream.range(0, LAPS_OF_FRAMES)));

        gate("BTC").open();

        awaitCalls("BTC", "made", STUCK, 1L, 2L);
        assertCleanShutdown(pool, LAPS_OF_FRAMES + 3, 0);
    }

    @Test
    void theShardWaitsOnceARingsWorthIsHeld() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        Key btc = key(pool, "BTC");
        int sent = 0;
        while (pool.trySubmit(btc, Payloads.of(sent, 112), A_WHILE.multipliedBy(4))) {
            assertThat(++sent * 128).as("bytes held and queued").isLessThanOrEqualTo(2 * Pools.TINY_RING);
        }
        assertThat(sent * 128).as("bytes held and queued").isGreaterThan(Pools.TINY_RING);
        int first = sent;
        Background<Object> feed = Background.run(
                        "feed",
                        () -> send(
                                pool,
                                "BTC",
                                LongStream.range(first, LAPS_OF_FRAMES).toArray()))
                .awaitParked();

        gate("BTC").open();

        feed.join();
        assertCleanShutdown(pool, LAPS_OF_FRAMES + 1, 0);
        assertThat(calls("BTC"))
                .containsExactly(madeAnd(LongStream.concat(LongStream.of(STUCK), LongStream.range(0, LAPS_OF_FRAMES))));
    }

    @Test
    void aFrameForAllShardsWaitsForTheHeldKey() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        send(pool, "BTC", 1);
        steps.put(2L, context -> note("BTC", "reset"));
        pool.submitToAll(Payloads.of(2));
        send(pool, "ETH", 3);
        Stalls.letPass(A_WHILE);
        assertThat(calls("")).isEmpty();
        assertThat(calls("ETH")).isEmpty();

        gate("BTC").open();

        awaitCalls("ETH", "made", 3L);
        assertThat(calls("BTC")).containsExactly("made", STUCK, 1L, "reset");
    }

    @Test
    void awaitHandledWaitsForTheHeldKey() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        send(pool, "BTC", 1);
        assertThat(pool.awaitHandled(A_WHILE)).isFalse();
        passBy(pool, 2);
        assertThat(pool.metrics().depth()).as("frames that are not handled yet").isEqualTo(2);
        Background<List<Object>> waiter = Background.call(
                        "waiter", () -> pool.awaitHandled(Await.PATIENCE) ? calls("BTC") : List.of())
                .awaitParked();

        gate("BTC").open();

        assertThat(waiter.join()).containsExactly("made", STUCK, 1L);
    }

    @Test
    void aStuckConflatedKeyGetsItsNewestFrameAfterwards() {
        WorkerPool pool = start(perKey().conflatedFeeds(256, "trades"));
        stick(pool, "BTC");
        for (long id = 1; id <= 10; id++) {
            send(pool, "BTC", id);
            passBy(pool, id);
        }
        assertThat(pool.awaitHandled(A_WHILE)).isFalse();

        gate("BTC").open();

        awaitCalls("BTC", "made", STUCK, 10L);
        send(pool, "BTC", 11);
        awaitCalls("BTC", "made", STUCK, 10L, 11L);
        assertThat(pool.shutdown(Await.PATIENCE).isClean()).isTrue();
    }

    @Test
    void aConflatedKeyThatHasBeenStuckSharesNoMemoryWithALaterKey() {
        WorkerPool pool = start(perKey().conflatedFeeds(256, "trades"));
        stick(pool, "BTC");
        gate("BTC").open();
        assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
        // The next isolation takes back the memory that was left to the first call.
        stick(pool, "SOL");
        passBy(pool, 1);
        pool.retire(key(pool, "ETH"));
        awaitCalls("ETH", "made", 1L, "retired");

        send(pool, "BTC", 2);

        awaitCalls("BTC", "made", STUCK, 2L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"trades", "quotes"})
    void aHeldKeyRetiresAfterItsLastFrame(String conflatedFeed) {
        WorkerPool pool = start(perKey().conflatedFeeds(256, conflatedFeed));
        stick(pool, "BTC");
        send(pool, "BTC", 1);
        Key retired = key(pool, "BTC");
        assertThat(pool.retire(retired)).isTrue();
        Stalls.letPass(A_WHILE);
        assertThat(calls("BTC")).containsExactly("made");
        assertThat(key(pool, "ETH").id()).isNotEqualTo(retired.id());

        gate("BTC").open();

        awaitCalls("BTC", "made", STUCK, 1L, "retired");
        send(pool, "BTC", 2);
        awaitCalls("BTC", "made", STUCK, 1L, "retired", "made", 2L);
    }

    @Test
    void anotherKeyRetiresWhileOneIsHeld() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        send(pool, "ETH", 1);

        pool.retire(key(pool, "ETH"));

        awaitCalls("ETH", "made", 1L, "retired");
    }

    @Test
    void twoStuckKeysRecoverApart() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        stick(pool, "SOL");
        send(pool, "BTC", 1);
        send(pool, "SOL", 2);
        passBy(pool, 3);

        gate("SOL").open();
        send(pool, "SOL", 4);
        awaitCalls("SOL", "made", STUCK, 2L, 4L);
        assertThat(calls("BTC")).containsExactly("made");

        gate("BTC").open();
        awaitCalls("BTC", "made", STUCK, 1L);
        assertCleanShutdown(pool, 6, 0);
    }

    @Test
    void aHeldFrameThatSticksInItsTurnIsIsolatedToo() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        send(pool, "BTC", 1, STUCK + 1, 2);
        passBy(pool, 3);

        gate("BTC").allow(1);
        awaitIsolation(pool, "BTC", 2);
        send(pool, "BTC", 4);
        passBy(pool, 5);
        gate("BTC").open();

        awaitCalls("BTC", "made", STUCK, 1L, STUCK + 1, 2L, 4L);
        assertCleanShutdown(pool, 7, 0);
    }

    @Test
    void theShardWaitsInsteadOfFailingOnceTheRestartBudgetIsSpent() {
        WorkerPool pool = start(perKey().restartBudget(0, Duration.ofMinutes(1)));
        send(pool, "BTC", STUCK);
        send(pool, "ETH", 1);
        events.await(Kind.STALL);
        Stalls.letPass(A_WHILE);

        gate("BTC").open();

        assertCleanShutdown(pool, 2, 0);
        assertThat(events.kinds()).doesNotContain(Kind.RESTART, Kind.SHARD_FAILURE);
    }

    @Test
    void aStuckCallThatThrowsIsReportedAndItsKeyGoesOn() {
        WorkerPool pool = start(perKey());
        var error = new AssertionError("late");
        steps.put(STUCK, context -> {
            throw error;
        });
        stick(pool, "BTC");
        send(pool, "BTC", 1);
        passBy(pool, 2);

        gate("BTC").open();

        awaitCalls("BTC", "made", 1L);
        assertThat(failures.all()).containsExactly(new Failures.Failure(STUCK, error));
        assertCleanShutdown(pool, 2, 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStuckCallThatFailsItsShardIsRetriedOrSkipped(boolean retry) {
        WorkerPool pool = start(perKey().errorPolicy(ErrorPolicy.FAIL_SHARD));
        steps.put(STUCK, context -> {
            steps.remove(STUCK);
            throw new IOException("late");
        });
        stick(pool, "BTC");
        send(pool, "BTC", 1);
        passBy(pool, 2);
        gate("BTC").open();
        events.await(Kind.SHARD_FAILURE);

        assertThat(retry ? pool.retry(0) : pool.skip(0)).isTrue();

        assertCleanShutdown(pool, retry ? 3 : 2, retry ? 0 : 1);
        assertThat(calls("BTC")).containsExactly(madeAnd(retry ? LongStream.of(STUCK, 1) : LongStream.of(1)));
    }

    @Test
    void aStuckCallPassesAFrameOnDuringADrain() {
        WorkerPool pool = start(perKey());
        steps.put(STUCK, context -> send(pool, "ETH", 1));
        stick(pool, "BTC");
        pool.requestShutdown(Await.PATIENCE);
        Stalls.letPass(A_WHILE);

        gate("BTC").open();

        assertCleanShutdown(pool, 2, 0);
        assertThat(calls("ETH")).containsExactly("made", 1L);
    }

    @Test
    void theStuckCallAndTheOtherKeysShareTheirWorkersProducer() {
        var recorder = new Recorder();
        WorkerPool next = start(Pools.tiny(recorder).workers(2));
        Producer producer = next.newProducer();
        WorkerPool pool = start(perKey().handlerPerKey(context -> frame -> {
            boolean stuck = Payloads.idOf(frame) == STUCK;
            try (Claim claim = producer.claim(next.keyForShard(stuck ? 0 : 1), 32)) {
                if (stuck) {
                    waitAtGate("BTC");
                }
                Payloads.write(claim, Payloads.idOf(frame)).commit();
            }
            if (stuck) {
                Payloads.write(producer.claim(next.keyForShard(0), 32), STUCK + 1)
                        .commit();
            }
        }));
        stick(pool, "BTC");
        send(pool, "ETH", 1);
        recorder.awaitCount(1);

        gate("BTC").open();

        recorder.awaitCount(3);
        send(pool, "BTC", 2);
        recorder.awaitCount(4);
        assertThat(recorder.ids()).containsExactly(1L, STUCK, STUCK + 1, 2L);
        failures.assertNone();
    }

    @Test
    void aShutdownDrainsAHeldKeyWhoseCallReturns() {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        send(pool, "BTC", 1, 2);
        Background<ShutdownReport> closer =
                Background.call("closer", () -> pool.shutdown(Await.PATIENCE)).awaitParked();
        Stalls.letPass(A_WHILE);

        gate("BTC").open();

        assertThat(closer.join().isClean()).isTrue();
        Shutdowns.assertCounts(closer.join(), 3, 0, 0);
        assertThat(calls("BTC")).containsExactly("made", STUCK, 1L, 2L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aShutdownReportsAHeldKeyWhoseCallDoesNotReturn(boolean draining) {
        WorkerPool pool = start(perKey());
        stick(pool, "BTC");
        Runnable task = () -> note("BTC", "task");
        send(pool, "BTC", 1);
        pool.executor(key(pool, "BTC")).execute(task);
        send(pool, "BTC", 2);
        passBy(pool, 3);

        ShutdownReport report = draining ? pool.shutdown(A_WHILE) : pool.halt(A_WHILE);

        assertThat(report.isClean()).isFalse();
        Shutdowns.assertCounts(report, 1, 0, 4);
        assertThat(Shutdowns.unprocessedIds(report)).containsExactly(STUCK, 1L, 2L);
        assertThat(report.shards().get(0).unprocessedTasks()).containsExactly(task);
        assertThat(report.runningCalls()).map(RunningCall::key).containsExactly(Optional.of(key(pool, "BTC")));
        gate("BTC").open();
        Shutdowns.awaitNoThreads(pool);
        assertThat(calls("BTC")).containsExactly("made", STUCK);
        assertThat(faults.poll()).contains("abandoned");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void otherwiseTheShardWaitsAndTheThreadsOtherWorkerMoves(boolean recording, @TempDir Path directory) {
        WorkerPool.Builder builder = perKey().workers(2).threads(1).balancing(false);
        builder.router((feed, symbol, shards) -> symbol.equals("SOL") ? 1 : 0);
        if (recording) {
            builder.recordTo(directory);
        } else {
            builder.handler(frame -> {
                if (Payloads.idOf(frame) == STUCK) {
                    gate("BTC").onFrame(frame);
                }
                note(frame.key().symbol(), Payloads.idOf(frame));
            });
        }
        WorkerPool pool = start(builder);
        send(pool, "BTC", STUCK, 1);
        send(pool, "ETH", 2);
        events.await(Kind.STALL);

        send(pool, "SOL", 3);
        Await.until("the other worker goes on", () -> calls("SOL").contains(3L));
        Stalls.letPass(Stalls.THRESHOLD.plus(A_WHILE));
        assertThat(calls("ETH")).isEmpty();
        gate("BTC").open();

        events.await(Kind.RECOVERY);
        assertCleanShutdown(pool, 4, 0);
        assertThat(calls("BTC")).endsWith(STUCK, 1L);
        assertThat(events.kinds()).contains(Kind.MOVE).doesNotContain(Kind.RESTART);
    }

    @Test
    void aKeyIsIsolatedOnAThreadThatWorkersShare() {
        WorkerPool pool =
                start(perKey().workers(3).threads(1).router((feed, symbol, shards) -> symbol.equals("SOL") ? 1 : 0));
        stick(pool, "BTC");
        send(pool, "BTC", 1);
        send(pool, "SOL", 2);
        passBy(pool, 3);
        awaitCalls("SOL", "made", 2L);

        gate("BTC").open();

        awaitCalls("BTC", "made", STUCK, 1L);
        assertCleanShutdown(pool, 4, 0);
    }

    /** It leaves the policies at their defaults. */
    private WorkerPool.Builder watched(FrameHandler handler) {
        return Pools.tiny(handler)
                .stallThreshold(Stalls.THRESHOLD)
                .errorHandler(failures)
                .listener(events);
    }

    private WorkerPool.Builder perKey() {
        return watched(frame -> {}).handlerPerKey(Book::new).clock(clock::get);
    }

    private WorkerPool start(WorkerPool.Builder builder) {
        WorkerPool pool = builder.start();
        pools.add(pool);
        return pool;
    }

    private static Key key(WorkerPool pool, String symbol) {
        return pool.key("trades", symbol);
    }

    private static void send(WorkerPool pool, String symbol, long... ids) {
        for (long id : ids) {
            assertThat(pool.trySubmit(key(pool, symbol), Payloads.of(id), Await.PATIENCE))
                    .as("whether frame %d of %s found room", id, symbol)
                    .isTrue();
        }
    }

    /** Has a key stick at its gate, and waits until the worker has gone on without it. */
    private PoolEvent stick(WorkerPool pool, String symbol) {
        send(pool, symbol, STUCK);
        return awaitIsolation(pool, symbol, 1);
    }

    private PoolEvent awaitIsolation(WorkerPool pool, String symbol, int times) {
        Optional<Key> key = Optional.of(key(pool, symbol));
        Supplier<List<PoolEvent>> restarts = () -> events.all(Kind.RESTART).stream()
                .filter(event -> event.call().flatMap(RunningCall::key).equals(key))
                .toList();
        Await.until(symbol + " is isolated", () -> restarts.get().size() >= times);
        return restarts.get().get(times - 1);
    }

    /** Waits for a frame of a healthy key, so that the worker has seen all that came before it. */
    private void passBy(WorkerPool pool, long id) {
        send(pool, "ETH", id);
        Await.until("frame " + id + " passes the held key", () -> calls("ETH").contains(id));
    }

    private Gate gate(String symbol) {
        return gates.computeIfAbsent(symbol, unused -> new Gate(frame -> {}));
    }

    private void waitAtGate(String symbol) {
        try {
            gate(symbol).onFrame(null);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private void note(String symbol, Object call) {
        calls.computeIfAbsent(symbol, unused -> new CopyOnWriteArrayList<>()).add(call);
    }

    private List<Object> calls(String symbol) {
        return List.copyOf(calls.getOrDefault(symbol, List.of()));
    }

    private void awaitCalls(String symbol, Object... expected) {
        Await.until(
                symbol + " has had " + List.of(expected), () -> calls(symbol).size() >= expected.length);
        assertThat(calls(symbol)).containsExactly(expected);
    }

    private static Object[] madeAnd(LongStream ids) {
        return Stream.concat(Stream.of("made"), ids.boxed()).toArray();
    }

    private static void assertCleanShutdown(WorkerPool pool, long processed, long errors) {
        ShutdownReport report = pool.shutdown(Await.PATIENCE);
        Shutdowns.assertCounts(report, processed, errors, 0);
        assertThat(report.isClean()).as("whether this is clean: %s", report).isTrue();
    }
}
