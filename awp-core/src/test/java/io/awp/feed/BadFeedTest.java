package io.awp.feed;

import static io.awp.testing.Await.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.FrameHandler;
import io.awp.PoolEvent;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A bad file closes its own feed, and harms nothing else. */
class BadFeedTest {
    @TempDir
    Path directory;

    private final Checker checker = new Checker();
    private final EventLog events = new EventLog();

    private WorkerPool.Builder builder() {
        return WorkerPool.builder().workers(2).handler(checker).listener(events).acceptFeeds(directory);
    }

    private void assertUnharmed(WorkerPool pool) {
        assertThat(pool.shutdown(PATIENCE).isClean()).isTrue();
        assertThat(pool.metrics().errors()).isZero();
        assertThat(events.kinds()).containsOnly(PoolEvent.Kind.FEED_FAILURE);
    }

    @Test
    void eachFaultIsNamed() throws Exception {
        Map<String, Consumer<FeedImage>> faults = Map.of(
                "has version 2", image -> image.bytes.put(0, (byte) 2),
                "is not a feed's file", image -> image.bytes.put(1, (byte) 0),
                "claims a ring of 4096", image -> image.bytes.putLong(8, 4096),
                "header is damaged", image -> image.bytes.putLong(128, 3),
                "another resumeFrom", image -> image.bytes.putLong(136, 4097),
                "never named", image -> image.add(9, new byte[0]),
                "not UTF-8", image -> image.bytes.put(FeedImage.LABELS + 4, (byte) -1),
                "over the limit of 8192", image -> image.add(0, new byte[8193]),
                "position 0 is damaged", image -> image.bytes.putInt(FeedImage.RING + 4, FeedImage.CAPACITY));
        for (var fault : faults.entrySet()) {
            FeedImage image = new FeedImage("bad", 1);
            fault.getValue().accept(image);
            image.writeTo(directory, "bad" + fault.getKey().hashCode());
        }
        Files.createDirectory(directory.resolve("folder.feed"));
        try (WorkerPool pool = builder().start()) {
            events.await(PoolEvent.Kind.FEED_FAILURE, faults.size() + 1);
            assertThat(events.all(PoolEvent.Kind.FEED_FAILURE).toString())
                    .contains(faults.keySet())
                    .contains("not a regular file");
            assertUnharmed(pool);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"C", "RUST"})
    void aWriterLearnsThatItsGarbageWasRefused(Language language) throws Exception {
        try (Writer bad = new Writer(language, directory, "bad", 4096);
                WorkerPool pool = builder().start();
                FileChannel file = FileChannel.open(bad.file, StandardOpenOption.WRITE)) {
            file.write(UTF_8.encode("this is no record"), FeedImage.RING);
            events.await(PoolEvent.Kind.FEED_FAILURE);
            assertThat(bad.ask("send", 1)).isEqualTo("Refused");
            assertThat(bad.ask("status", 0)).isEqualTo("Refused");
            assertThat(Path.of(bad.file + ".refused")).exists();
            assertUnharmed(pool);
        }
    }

    /** The good feed goes first, so that the faults strike compiled code. Every other victim is in full flow. */
    @Test
    void filesCutShortUnderTheReaderHarmNoOtherFeed() throws Exception {
        Random random = new Random(22);
        List<Writer> victims = new ArrayList<>();
        try (Writer good = new Writer(Language.C, directory, "good", 1 << 20)) {
            for (int i = 0; i < 12; i++) {
                victims.add(new Writer(Language.C, directory, "bad" + i, 1 << 20));
            }
            try (WorkerPool pool =
                    builder().threads(1).waitStrategy(WaitStrategy.busySpin()).start()) {
                int sent = 200_000;
                good.deliver(sent);
                for (int i = 0; i < victims.size(); i++) {
                    Writer victim = victims.get(i);
                    victim.deliver(100);
                    victim.tell("send", i % 2 * 100_000_000L);
                    good.deliver(sent += 2_000);
                    try (FileChannel file = FileChannel.open(victim.file, StandardOpenOption.WRITE)) {
                        file.truncate(i % 3 == 0 ? 0 : i % 3 == 1 ? 4096 : FeedImage.RING + random.nextInt(1 << 20));
                    }
                    good.deliver(sent += 2_000);
                }
                events.await(PoolEvent.Kind.FEED_FAILURE, victims.size());
                checker.assertHas(sent);
                assertUnharmed(pool);
            }
        } finally {
            victims.forEach(Writer::kill);
        }
    }

    /** There are more files than a pool reads at once. */
    @Test
    void fuzzedFilesAllEnd() throws Exception {
        Random random = new Random(2026);
        List<Path> files = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            FeedImage image = new FeedImage("bad", 1 + random.nextInt(200));
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                int at = switch (random.nextInt(8)) {
                    case 0 -> new int[] {0, 8, 128, 136, 256}[random.nextInt(5)] + random.nextInt(8);
                    case 1 -> FeedImage.LABELS + random.nextInt(16 * Checker.KEYS);
                    default -> image.records.get(random.nextInt(image.records.size())) + random.nextInt(12);
                };
                image.bytes.put(at, (byte)
                        (image.bytes.get(at) ^ (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt())));
            }
            files.add(image.writeTo(directory, "bad" + i));
        }
        files.add(new FeedImage("good", 200).writeTo(directory, "good"));
        FrameHandler handler = frame -> {
            if (frame.key().feed().equals("good")) {
                checker.onFrame(frame);
            }
        };
        try (WorkerPool pool = builder().handler(handler).start()) {
            Await.until("the end of all feeds", () -> files.stream().noneMatch(Files::exists));
            checker.assertHas(200);
            assertUnharmed(pool);
        }
        assertThat(events.all(PoolEvent.Kind.FEED_FAILURE))
                .hasSizeGreaterThan(200)
                .allSatisfy(event -> assertThat(event.cause().orElseThrow().getCause())
                        .isNotInstanceOfAny(IndexOutOfBoundsException.class, NullPointerException.class));
    }
}
