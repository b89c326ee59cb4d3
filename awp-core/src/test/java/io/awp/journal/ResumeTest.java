package io.awp.journal;

import static io.awp.testing.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.Batch;
import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.PoolEvent;
import io.awp.Producer;
import io.awp.Stateful;
import io.awp.ThreadlessPool;
import io.awp.Timing;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Shutdowns;
import io.awp.testing.Snag;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool that carries on from its directory. A halt with a call held stands in for a death in that call. */
class ResumeTest {
    @TempDir
    Path directory;

    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final Map<String, Account> accounts = new ConcurrentHashMap<>();
    private final EventLog events = new EventLog();
    private volatile Consumer<Frame> beforeFrame = frame -> {};

    private class Account implements KeyHandler {
        final KeyContext context;
        long balance;

        Account(KeyContext context) {
            this.context = context;
            accounts.put(context.key().symbol(), this);
        }

        @Override
        public void onFrame(Frame frame) {
            beforeFrame.accept(frame);
            balance = balance * 10 + Payloads.idOf(frame);
            calls.add(describe(context.worker(), frame));
        }

        @Override
        public void onTimer(int timer, long deadlineNanos) {
            calls.add("timer " + timer);
        }

        @Override
        public void onRetired() {
            calls.add("retired " + balance);
        }
    }

    private class SavedAccount extends Account implements Stateful {
        SavedAccount(KeyContext context) {
            super(context);
        }

        @Override
        public void save(DataOutput out) throws IOException {
            out.writeLong(balance);
        }

        @Override
        public void restore(DataInput in) throws IOException {
            balance = in.readLong();
        }
    }

    private static String describe(WorkerContext worker, Frame frame) {
        return (worker.isReplay() ? "replayed " : frame.isRedelivered() ? "again " : "live ") + Payloads.idOf(frame)
                + " at " + frame.sequence();
    }

    private WorkerPool.Builder service() {
        calls.clear();
        accounts.clear();
        return Pools.tiny(frame -> {})
                .handlerPerKey(SavedAccount::new)
                .listener(events)
                .resumeFrom(directory);
    }

    private static void send(WorkerPool pool, String symbol, long... ids) {
        Arrays.stream(ids).forEach(id -> pool.submit("orders", symbol, Payloads.of(id)));
    }

    private void run(WorkerPool.Builder builder, long... ids) {
        try (WorkerPool pool = builder.start()) {
            send(pool, "A", ids);
        }
    }

    /** Ends a pool while its call for one frame is running. The second step comes once that call has begun. */
    private void dieIn(
            long id, WorkerPool.Builder builder, Consumer<WorkerPool> before, Consumer<WorkerPool> meanwhile) {
        try (var snag = new Snag(frame -> {})) {
            beforeFrame = frame -> {
                if (Payloads.idOf(frame) == id) {
                    snag.hold();
                    throw new IllegalStateException("this process is dead");
                }
            };
            WorkerPool pool = builder.start();
            before.accept(pool);
            snag.awaitHeld(1);
            meanwhile.accept(pool);
            pool.halt(Duration.ZERO);
        }
        beforeFrame = frame -> {};
    }

    private void dieIn3() {
        dieIn(3, service(), pool -> send(pool, "A", 1, 2, 3), pool -> send(pool, "A", 4, 5));
    }

    private List<Path> files(String prefix) throws IOException {
        return Fixtures.files(directory).stream()
                .filter(file -> file.getFileName().toString().startsWith(prefix))
                .toList();
    }

    private void assertRefused(WorkerPool.Builder builder, String... words) {
        assertThatThrownBy(builder::start).hasMessageContainingAll(words);
    }

    @Test
    void finishedCallsAreReplayedTheRunningOneIsMadeAgainAndTheBacklogComesFirst() {
        dieIn3();

        run(service(), 6);

        assertThat(calls)
                .containsExactly(
                        "replayed 1 at 0",
                        "replayed 2 at 1",
                        "again 3 at 2",
                        "live 4 at 3",
                        "live 5 at 4",
                        "live 6 at 5");
        assertThat(accounts.get("A").balance).isEqualTo(123_456);
    }

    @Test
    void aThreadlessPoolResumesToo() {
        dieIn3();

        try (ThreadlessPool pool = service().startThreadless()) {
            assertThat(calls).hasSize(2);
            pool.drain();
            pool.snapshot();
            Shutdowns.assertCounts(pool.shutdown(PATIENCE), 3, 0, 0);
        }
        run(service(), 6);

        assertThat(calls).containsExactly("live 6 at 5");
        assertThat(accounts.get("A").balance).isEqualTo(123_456);
    }

    @Test
    void handlersThatAreNotStatefulAreRebuiltFromTheWholeJournal() throws IOException {
        for (long id = 1; id <= 3; id++) {
            run(service().handlerPerKey(Account::new), id);
        }

        assertThat(calls).containsExactly("replayed 1 at 0", "replayed 2 at 1", "live 3 at 2");
        assertThat(files("snapshot")).isEmpty();
        try (Journal journal = Journal.open(directory)) {
            journal.replay(WorkerPool.builder().handlerPerKey(Account::new));
        }
        assertThat(accounts.get("A").balance).isEqualTo(123);
    }

    @Test
    void aHandlerThatFlushesGetsItsFramesSinceTheLastFlushAgain() {
        HandlerFactory flushing = worker -> new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                beforeFrame.accept(frame);
                calls.add(describe(worker, frame));
            }

            @Override
            public void onBatchEnd() {
                calls.add(worker.isReplay() ? "replayed flush" : "flush");
            }
        };
        dieIn(
                3,
                service().handlerFactory(flushing).timing(Timing.OFF),
                pool -> {
                    send(pool, "A", 1);
                    assertThat(pool.awaitHandled(PATIENCE)).isTrue();
                    try (Producer producer = pool.newProducer();
                            Batch batch = producer.batch()) {
                        LongStream.of(2, 3).forEach(id -> batch.submit(pool.key("orders", "A"), Payloads.of(id)));
                    }
                },
                pool -> {});

        run(service().handlerFactory(flushing));

        assertThat(calls).containsExactly("replayed 1 at 0", "replayed flush", "again 2 at 1", "again 3 at 2", "flush");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFrameThatWasRunningAtThreeDeathsAwaitsARetryOrASkip(boolean skip) {
        dieIn3();
        for (int death = 2; death <= 3; death++) {
            dieIn(3, service(), pool -> {}, pool -> {});
        }

        WorkerPool pool = service().handlerPerKey(Account::new).start();
        assertThat(events.await(PoolEvent.Kind.SHARD_FAILURE).cause().orElseThrow())
                .hasMessageContaining("3 deaths");
        assertThat(skip ? pool.skip(0) : pool.retry(0)).isTrue();
        pool.close();
        assertThat(accounts.get("A").balance).isEqualTo(skip ? 1_245 : 12_345);

        run(service());
        assertThat(accounts.get("A").balance).isEqualTo(skip ? 1_245 : 12_345);
    }

    @Test
    void aFrameThatFailedItsShardAndWasRetriedIsReplayedOnce() {
        var failed = new AtomicBoolean();
        beforeFrame = frame -> Preconditions.check(failed.getAndSet(true));
        try (WorkerPool pool = service()
                .handlerPerKey(Account::new)
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .errorHandler((frame, error) -> {})
                .start()) {
            send(pool, "A", 1);
            events.await(PoolEvent.Kind.SHARD_FAILURE);
            pool.retry(0);
        }

        run(service(), 2);

        assertThat(accounts.get("A").balance).isEqualTo(12);
    }

    @Test
    void aSnapshotFollowsAThrowSoThatNoReplayGoesFurtherThanThatCallDid() {
        dieIn(
                3,
                service().errorHandler((frame, error) -> {}),
                pool -> {
                    Consumer<Frame> dying = beforeFrame;
                    beforeFrame = dying.andThen(frame -> Preconditions.check(Payloads.idOf(frame) != 2));
                    send(pool, "A", 1, 2);
                    Await.until(
                            "there is a snapshot", () -> Files.exists(directory.resolve("snapshot-0000-00000001.awp")));
                    send(pool, "A", 3);
                },
                pool -> {});

        run(service());

        assertThat(accounts.get("A").balance).isEqualTo(13);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallThatThrewOnlyLiveIsReplayedIfThatGivesTheSameStateAndRefusedIfNot(boolean sendsFirst) throws IOException {
        Function<KeyContext, KeyHandler> sending = context -> new SavedAccount(context) {
            @Override
            public void onFrame(Frame frame) {
                Preconditions.check(context.worker().isReplay() || !sendsFirst);
                super.onFrame(frame);
                Preconditions.check(context.worker().isReplay());
            }
        };
        try (WorkerPool pool = service()
                .handlerPerKey(sending)
                .errorHandler((frame, error) -> {})
                .start()) {
            send(pool, "A", 1);
        }
        for (Path snapshot : files("snapshot")) {
            Files.delete(snapshot);
        }

        if (sendsFirst) {
            assertRefused(service().handlerPerKey(sending), "orders/A", "threw when it was live", "another state");
        } else {
            run(service().handlerPerKey(sending));
            assertThat(accounts.get("A").balance).isOne();
        }
    }

    @Test
    void aHandlersRetirementFollowsItsEmitsAndIsNotRepeatedByAReplay() {
        Function<KeyContext, KeyHandler> closing =
                context -> context.key().symbol().equals("B")
                        ? new Account(context)
                        : frame -> {
                            Key other = context.worker().pool().key("orders", "B");
                            context.worker().emit(other, frame);
                            context.worker().pool().retire(other);
                        };
        try (WorkerPool pool = service().handlerPerKey(closing).start()) {
            send(pool, "A", 1);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            send(pool, "B", 2);
        }

        try (WorkerPool pool = service().handlerPerKey(closing).start()) {
            send(pool, "B", 3);
        }

        assertThat(calls).containsExactly("replayed 1 at 1", "retired 1", "replayed 2 at 2", "live 3 at 3");
        assertThat(accounts.get("B").balance).isEqualTo(23);
    }

    @Test
    void aFactorysEmitTakesEffectOnceThoughItsFirstFrameFailedItsShard() {
        var failed = new AtomicBoolean();
        Function<KeyContext, KeyHandler> announcing = context -> {
            if (context.key().symbol().equals("B")) {
                return new Account(context);
            }
            context.worker().emit(context.worker().pool().key("orders", "B"), Payloads.of(7));
            return frame -> Preconditions.check(failed.getAndSet(true));
        };
        try (WorkerPool pool = service()
                .handlerPerKey(announcing)
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .errorHandler((frame, error) -> {})
                .start()) {
            send(pool, "A", 1);
            events.await(PoolEvent.Kind.SHARD_FAILURE);
            pool.retry(0);
        }
        assertThat(accounts.get("B").balance).isEqualTo(7);

        run(service().handlerPerKey(announcing));

        assertThat(accounts.get("B").balance).isEqualTo(7);
    }

    @Test
    void aFlushThatFailedItsShardDoesNotCount() {
        var down = new AtomicBoolean(true);
        HandlerFactory flushing = worker -> new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                calls.add(describe(worker, frame));
            }

            @Override
            public void onBatchEnd() {
                Preconditions.check(!down.get());
            }
        };
        WorkerPool pool = service()
                .handlerFactory(flushing)
                .errorPolicy(ErrorPolicy.FAIL_SHARD_STRICT)
                .start();
        send(pool, "A", 1);
        events.await(PoolEvent.Kind.SHARD_FAILURE);
        pool.shutdown(PATIENCE);
        down.set(false);

        run(service().handlerFactory(flushing).errorPolicy(ErrorPolicy.FAIL_SHARD_STRICT));

        assertThat(calls).containsExactly("again 1 at 0");
    }

    @Test
    void keysKeepTheirIdsAndAnAcceptedRetirementKeepsItsPlace() {
        Map<String, Integer> ids = new HashMap<>();
        dieIn(1, service(), pool -> send(pool, "A", 1), pool -> {
            ids.put("idle", pool.key("orders", "idle").id());
            send(pool, "B", 2);
            pool.retire(pool.key("orders", "B"));
            send(pool, "B", 3);
            ids.put("B", pool.key("orders", "B").id());
        });

        try (WorkerPool pool = service().start()) {
            ids.forEach((symbol, id) ->
                    assertThat(pool.findKey("orders", symbol).id()).isEqualTo(id));
        }

        assertThat(calls).containsExactly("again 1 at 0", "live 2 at 1", "retired 2", "live 3 at 2");
    }

    @Test
    void timersAndConflatedSequencesCarryOnAndTheClockIsTheEpochs() {
        var clock = new AtomicLong();
        beforeFrame = frame -> accounts.get("A").context.schedule((int) Payloads.idOf(frame), 100);
        for (long id : new long[] {2, 1}) {
            run(service().clock(clock::get).conflatedFeeds(256, "orders"), id);
        }
        assertThat(calls).containsExactly("live 1 at 1");
        clock.set(100);

        try (WorkerPool pool = service().clock(clock::get).start()) {
            Await.until("the timers fire", () -> calls.size() == 2);
        }
        assertThat(calls).containsExactly("timer 2", "timer 1");
        run(service());
        assertThat(Instant.EPOCH.plusNanos(accounts.get("A").context.nanoTime()))
                .isBetween(Instant.now().minusSeconds(5), Instant.now().plusSeconds(5));
    }

    @Test
    void twoSnapshotsAreKeptTheJournalIsTrimmedAndABadNewestFallsBack() throws IOException {
        run(service(), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        for (long id = 1; id <= 5; id++) {
            run(service().snapshotEvery(1024), id);
        }
        assertThat(calls).containsExactly("live 5 at 14");
        assertThat(files("snapshot")).hasSize(2);
        assertThat(files("journal-0000-00000000")).isEmpty();
        try (Journal journal = Journal.open(directory)) {
            assertThat(journal.shards().get(0).snapshots()).hasSize(2).isSorted();
        }

        flip(files("snapshot").get(1), -12);
        run(service(), 6);
        assertThat(calls).containsExactly("replayed 5 at 14", "live 6 at 15");
        assertThat(accounts.get("A").balance).isEqualTo(123_456);

        for (Path snapshot : files("snapshot")) {
            flip(snapshot, -12);
        }
        assertRefused(service(), "no sound snapshot", "Put back a copy");
    }

    private static void flip(Path file, int offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[Math.floorMod(offset, bytes.length)] ^= 1;
        Files.write(file, bytes);
    }

    @Test
    void anyChangedByteOrMissingFileGivesTheRightStateOrARefusal() throws IOException {
        run(service(), 9);
        dieIn3();
        Map<Path, byte[]> original = new TreeMap<>();
        for (Path file : files("")) {
            original.put(file, Files.readAllBytes(file));
        }
        Random random = new Random(1);
        int refusals = 0;
        for (Map.Entry<Path, byte[]> victim : original.entrySet()) {
            int[] used = IntStream.range(0, victim.getValue().length)
                    .filter(at -> victim.getValue()[at] != 0)
                    .toArray();
            for (int round = 0; round < 12; round++) {
                for (Path file : files("")) {
                    Files.delete(file);
                }
                for (Map.Entry<Path, byte[]> file : original.entrySet()) {
                    Files.write(file.getKey(), file.getValue());
                }
                int offset = used[random.nextInt(used.length)];
                if (round == 0) {
                    Files.delete(victim.getKey());
                } else {
                    flip(victim.getKey(), offset);
                }
                Throwable refusal =
                        catchThrowable(() -> service().startThreadless().close());
                if (refusal == null) {
                    assertThat(accounts.get("A").balance)
                            .as("%s at %d, round %d", victim.getKey(), offset, round)
                            .isEqualTo(912_345);
                } else {
                    assertThat(refusal).hasMessageStartingWith("cannot resume from");
                    refusals++;
                }
            }
        }
        assertThat(refusals).isGreaterThan(30);
    }

    @Test
    void aJournalThatIsOlderThanItsRingIsRefused() throws IOException {
        Map<Path, byte[]> early = new HashMap<>();
        try (WorkerPool pool = service().handlerPerKey(Account::new).start()) {
            send(pool, "A", 1);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            early.put(
                    files("journal").get(0), Files.readAllBytes(files("journal").get(0)));
            send(pool, "A", 2, 3);
        }
        for (Map.Entry<Path, byte[]> file : early.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }

        assertRefused(service(), "the ring has let go of 3 frames", "copy of a live run");
    }

    @Test
    void aPoolThatCouldNotGiveTheRightStateIsRefusedAndChangesNothing(@TempDir Path other) throws IOException {
        Supplier<WorkerPool.Builder> two = () -> service().workers(2).router((feed, symbol, shards) -> 0);
        run(two.get(), 1);
        dieIn(3, two.get(), pool -> send(pool, "A", 2, 3, 4), pool -> assertRefused(two.get(), "in use"));

        assertRefused(service(), "2 shards", "workers");
        assertRefused(service().workers(2).router((feed, symbol, shards) -> 1), "orders/A is on shard 0", "router");
        assertRefused(two.get().ringBytes(8192), "4096", "ringBytes");
        assertRefused(two.get().handlerPerKey(Account::new), "not Stateful");
        assertRefused(two.get().handlerFactory(worker -> frame -> {}), "handlerPerKey");
        assertRefused(
                two.get().handlerFactory(worker -> frame -> {}).recordLimit(1 << 30), "recordLimit", "not Stateful");
        assertRefused(two.get().errorPolicy(ErrorPolicy.RESTART), "RESTART");
        assertRefused(two.get().recordBestEffort(true), "recordBestEffort");
        for (int bytes : new int[] {7, 9}) {
            assertRefused(
                    two.get().handlerPerKey(context -> new SavedAccount(context) {
                        @Override
                        public void restore(DataInput in) throws IOException {
                            in.readFully(new byte[bytes]);
                        }
                    }),
                    "restore of orders/A reads " + (bytes < 8 ? "less" : "more"));
        }
        beforeFrame = frame -> Preconditions.check(false);
        assertRefused(two.get(), "did not go as it had live", "a check has failed");
        beforeFrame = frame -> {};
        assertRefused(service().resumeFrom(Fixtures.copy("died", other)), "format 1");

        run(two.get());
        run(two.get().ringBytes(8192), 5);
        assertThat(accounts.get("A").balance).isEqualTo(12_345);
    }

    @Test
    void aHandlerCannotChangeStateInWaysThatAReplayWouldMiss() {
        var failures = new CopyOnWriteArrayList<Throwable>();
        beforeFrame = frame -> accounts.get("A").context.worker().pool().submit(frame.key(), frame);
        try (WorkerPool pool =
                service().errorHandler((frame, error) -> failures.add(error)).start()) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> pool.executor(Pools.anyKey(pool)))
                    .withMessageContaining("send a frame");
            send(pool, "A", 1);
        }
        assertThat(failures)
                .singleElement()
                .satisfies(error -> assertThat(error).hasMessageContaining("emit"));
    }

    @Test
    void aSnapshotOnDemandSaysWhyItCannotBeTaken() {
        try (WorkerPool pool = service().handlerPerKey(Account::new).start();
                WorkerPool plain = Pools.tiny(frame -> {}).start()) {
            send(pool, "A", 1);
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThatIllegalStateException().isThrownBy(pool::snapshot).withMessageContaining("is not Stateful");
            assertThatIllegalStateException().isThrownBy(plain::snapshot).withMessageContaining("resumeFrom");
        }
    }

    @Test
    void aWarmUpLeavesTheDirectoryAndTheStateAlone() throws IOException {
        run(service(), 1);

        run(service().warmUp(Duration.ZERO, pool -> send(pool, "A", 7, 8)), 2);

        assertThat(accounts.get("A").balance).isEqualTo(12);
        assertThat(files("warm-up")).isEmpty();
    }

    private static final class Preconditions {
        static void check(boolean holds) {
            if (!holds) {
                throw new IllegalStateException("a check has failed");
            }
        }
    }
}
