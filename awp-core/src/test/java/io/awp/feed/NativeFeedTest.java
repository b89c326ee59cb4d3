package io.awp.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.ErrorPolicy;
import io.awp.FrameHandler;
import io.awp.MessageType;
import io.awp.PoolEvent;
import io.awp.RingMode;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writers that keep the rules. */
class NativeFeedTest {
    @TempDir
    Path directory;

    private final Checker checker = new Checker();
    private final EventLog events = new EventLog();

    enum Side {
        BUY,
        SELL
    }

    record Quote(byte venue, long bid, short size, Side side, double rate) {}

    private WorkerPool.Builder builder() {
        return WorkerPool.builder()
                .workers(3)
                .ringBytes(4096)
                .handler(checker)
                .listener(events)
                .acceptFeeds(directory);
    }

    @ParameterizedTest
    @EnumSource
    void framesArriveWholeAndInOrderOverManyLaps(Language language) throws Exception {
        try (WorkerPool pool = builder().start();
                Writer small = new Writer(language, directory, "small", 4096);
                Writer large = new Writer(language, directory, "large", 1 << 16)) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(small.file)))
                    .isEqualTo("rw-------");
            large.tell("send", 30_000);
            small.deliver(5_000);
            assertThat(large.answer()).isEqualTo("Ok");
            large.finish();
            checker.assertHas(35_000);
            Await.until("the file's removal", () -> !Files.exists(large.file));
            assertThat(pool.metrics().submitted()).isEqualTo(35_000);
        }
        assertThat(events.kinds()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aStructArrivesAsItsMessageType(Language language) throws Exception {
        MessageType<Quote> type = MessageType.of(7, Quote.class);
        List<Quote> quotes = new CopyOnWriteArrayList<>();
        try (Writer writer = new Writer(language, directory, "a", 4096);
                WorkerPool pool =
                        builder().handler(frame -> quotes.add(frame.as(type))).start()) {
            assertThat(writer.ask("quote", 0)).isEqualTo("Ok");
            writer.deliver(0);
            assertThat(pool.metrics().submitted()).isOne();
        }
        assertThat(quotes).containsExactly(new Quote((byte) -3, 64_000, (short) 12, Side.SELL, 0.5));
    }

    @ParameterizedTest
    @EnumSource(names = {"C", "RUST"})
    void aWriterLearnsOfLimitsAndOfThePoolsEndAndGoesOnWithTheNext(Language language) throws Exception {
        try (Writer writer = new Writer(language, directory, "a", 4096)) {
            assertThat(writer.ask("claim", 1025)).isEqualTo("TooBig");
            assertThat(writer.ask("name", 65_536 - Checker.KEYS)).isEqualTo("Ok");
            assertThat(writer.ask("name", 1)).isEqualTo("TooBig");
            for (int frames = 100; frames <= 200; frames += 100) {
                assertThat(writer.ask("status", 0)).isEqualTo("PoolGone");
                assertThat(writer.ask("try", frames)).isEqualTo("Full");
                assertThat(writer.ask("send", frames)).isEqualTo("PoolGone");
                assertThat(writer.ask("flush", 0)).isEqualTo("PoolGone");
                try (WorkerPool unused = builder().start()) {
                    assertThat(writer.ask("status", 0)).isEqualTo("Ok");
                    writer.deliver(frames);
                }
                checker.assertHas(frames);
            }
        }
    }

    @Test
    void aWriterKilledInAClaimLeavesWhatItCommitted() throws Exception {
        try (Writer writer = new Writer(Language.C, directory, "a", 1 << 16)) {
            assertThat(writer.ask("send", 100)).isEqualTo("Ok");
            assertThat(writer.ask("claim", 500)).isEqualTo("Ok");
            writer.kill();
            try (WorkerPool unused = builder().start()) {
                assertThat(events.await(PoolEvent.Kind.FEED_FAILURE).toString()).contains("has lost its writer");
            }
            checker.assertHas(100);
            assertThat(writer.file).doesNotExist();
        }
    }

    @Test
    void aFeedWaitsForAFailedShardAndLeavesTheRestAtADrain() throws Exception {
        Path file = new FeedImage("a", 200).writeTo(directory, "a");
        AtomicBoolean fails = new AtomicBoolean(true);
        FrameHandler failsOnce = frame -> {
            if (fails.getAndSet(false)) {
                throw new IllegalStateException("planned");
            }
            checker.onFrame(frame);
        };
        long fedBeforeFailure;
        try (ThreadlessPool pool = builder()
                .workers(1)
                .ringBytes(1 << 16)
                .handler(failsOnce)
                .errorHandler((frame, error) -> {})
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .startThreadless()) {
            pool.submit(pool.key("bad", "0"), new byte[8]);
            assertThat(catchThrowable(pool::poll)).hasMessage("planned");
            fedBeforeFailure = pool.metrics().submitted() - 1;
            for (int i = 0; i < 3; i++) {
                var unused = pool.poll();
            }
            assertThat(pool.metrics().submitted() - 1)
                    .isEqualTo(fedBeforeFailure)
                    .isLessThan(200);
            pool.retry(0);
        }
        assertThat(checker.frames()).isEqualTo(fedBeforeFailure);
        try (WorkerPool unused = builder().start()) {
            Await.until("the file's removal", () -> !Files.exists(file));
        }
        checker.assertHas(200);
    }

    @Test
    void aThreadlessPoolFindsAFeedInItsPollsAndNamesARetiredKeyAgain() throws Exception {
        try (ThreadlessPool pool = builder().startThreadless();
                Writer writer = new Writer(Language.C, directory, "a", 4096)) {
            for (int frames : new int[] {10, 20}) {
                assertThat(writer.ask("send", frames)).isEqualTo("Ok");
                Await.until("the frames", () -> pool.poll() >= 0 && checker.frames() == frames);
                pool.retire(pool.key("a", "0"));
            }
            checker.assertHas(20);
        }
    }

    @Test
    void aFeedIsHeldBackWhileEmitsWait() throws Exception {
        try (Writer writer = new Writer(Language.C, directory, "a", 4096);
                ThreadlessPool pool = builder()
                        .workers(2)
                        .router((feed, symbol, shards) -> symbol.equals("sink") ? 1 : 0)
                        .handlerFactory(worker -> frame -> {
                            for (int i = 0; frame.key().symbol().equals("source") && i < 100; i++) {
                                worker.emit(worker.pool().key("bad", "sink"), new byte[1000]);
                            }
                            checker.onFrame(frame);
                        })
                        .startThreadless()) {
            pool.submit(pool.key("bad", "source"), new byte[0]);
            pool.poll();
            assertThat(writer.ask("send", 10)).isEqualTo("Ok");
            for (int i = 0; i < 5; i++) {
                pool.poll();
            }
            assertThat(checker.frames()).isZero();
            Await.until("the frames", () -> pool.poll() >= 0 && checker.frames() == 10);
        }
    }

    @Test
    void conflatedKeysGetTheirNewestFrame() throws Exception {
        new FeedImage("a", 200).writeTo(directory, "a");
        Set<Long> seen = ConcurrentHashMap.newKeySet();
        try (WorkerPool unused = builder()
                .conflatedFeeds(256, "a")
                .handler(frame -> seen.add(frame.getLong(0)))
                .start()) {
            Await.until("the newest frames", () -> seen.containsAll(List.of(195L, 196L, 197L, 198L, 199L)));
        }
    }

    @Test
    void settingsThatCannotWorkAreRefused() {
        assertThatThrownBy(builder().ringMode(RingMode.SPSC)::start).hasMessageContaining("use MPSC");
        assertThatThrownBy(builder().resumeFrom(directory)::start).hasMessageContaining("one of its own");
        assertThatThrownBy(builder().handlerFactory(worker -> {
                    throw new IllegalStateException("planned");
                })::start)
                .hasStackTraceContaining("planned");
        try (WorkerPool unused = builder().start()) {
            assertThatThrownBy(builder()::start).hasMessageContaining("in use by another pool");
        }
    }
}
