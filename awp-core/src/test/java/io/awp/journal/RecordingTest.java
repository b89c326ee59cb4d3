package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.Claim;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.RingMode;
import io.awp.StallPolicy;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.testing.Allocations;
import io.awp.testing.Await;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a recording holds after a shutdown, and how it treats its directory. */
class RecordingTest {
    @TempDir
    Path directory;

    private WorkerPool.Builder recording(FrameHandler handler) {
        return Pools.tiny(handler).recordTo(directory);
    }

    static List<Long> idsIn(Iterable<Frame> frames) {
        List<Long> ids = new ArrayList<>();
        frames.forEach(frame -> ids.add(Payloads.idOf(frame)));
        return ids;
    }

    static List<Long> handledIds(ShardJournal shard) {
        List<Long> ids = new ArrayList<>();
        shard.calls().forEach(call -> call.frame().ifPresent(frame -> ids.add(Payloads.idOf(frame))));
        return ids;
    }

    static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    private List<String> files() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    private long segmentBytes() throws IOException {
        // A segment may be renamed meanwhile, and then has no length.
        return files().stream()
                .filter(name -> name.startsWith("journal"))
                .mapToLong(name -> directory.resolve(name).toFile().length())
                .sum();
    }

    @Test
    void aCleanRunLeavesItsCallsAndNoReservedSpace() throws IOException {
        Instant before = Instant.ofEpochMilli(System.currentTimeMillis());
        try (ThreadlessPool pool = recording(frame -> {}).name("quotes").startThreadless()) {
            pool.submit(Pools.anyKey(pool), Payloads.of(0), 0, Payloads.lengthFor(0), 9);
            pool.executor(Pools.anyKey(pool)).execute(() -> {});
            pool.drain();
        }

        try (Journal journal = Journal.open(directory)) {
            assertThat(journal.poolName()).isEqualTo("quotes");
            assertThat(journal.startedAt()).isBetween(before, Instant.now());
            assertThat(journal.ending()).isEqualTo(Journal.Ending.CLEAN);
            assertThat(journal.isCutShort()).isFalse();
            assertThat(journal.unhandled()).isEmpty();
            ShardJournal shard = journal.shards().get(0);
            assertThat(shard.runningCall()).isEmpty();
            assertThat(shard.isTorn() || shard.isStartGone()).isFalse();
            assertThat(shard.calls())
                    .extracting(RecordedCall::toString)
                    .containsExactly(
                            "factory (POOL_START)",
                            "start",
                            "frame 0 of trades/BTCUSDT",
                            "task 1 of trades/BTCUSDT",
                            "batch end",
                            "stop");
        }
        assertThat(files()).containsExactly("journal-0000-00000000.awp", "keys.awp", "owner", "run.awp");
        assertThat(segmentBytes()).isLessThan(1024);
    }

    @Test
    void aRetiredConflatedKeysFrameIsUnhandledBeforeItsSuccessorsThoughThatHasALowerId() {
        ThreadlessPool pool =
                recording(frame -> {}).conflatedFeeds(256, "quotes").startThreadless();
        Key spare = pool.key("quotes", "spare");
        Key old = pool.key("quotes", "A");
        pool.retire(spare);
        pool.drain();
        pool.submit(old, Payloads.of(1));
        pool.retire(old);
        pool.submit("quotes", "A", Payloads.of(2));
        assertThat(pool.key("quotes", "A").id()).isLessThan(old.id());
        pool.halt(Duration.ZERO);

        try (Journal journal = Journal.open(directory)) {
            assertThat(idsIn(journal.unhandled())).containsExactly(1L, 2L);
        }
    }

    @Test
    void anUnfitDirectoryIsRefusedBeforeAnyWarmUp() {
        recording(frame -> {}).startThreadless().close();
        WorkerPool.Builder warming = WorkerPool.builder()
                .handlerFactory(worker -> frame -> {})
                .warmUp(Duration.ofSeconds(1), pool -> {
                    throw new AssertionError("the warm-up began");
                });

        assertThatThrownBy(() -> warming.recordTo(directory).start()).hasMessageContaining("an earlier run");
        assertThatThrownBy(() -> warming.recordTo(directory.resolve("run.awp")).start())
                .hasMessageContaining("it is a file, not a directory");
    }

    @Test
    void theBacklogOfAHaltIsUnhandledAndCanBeSentToANewPool() {
        Gate gate = new Gate(frame -> {});
        WorkerPool pool = recording(gate).conflatedFeeds(64, "quotes").start();
        try (gate;
                Producer producer = pool.newProducer();
                Producer late = pool.newProducer()) {
            Key key = Pools.anyKey(pool);
            pool.submit(key, Payloads.of(0));
            gate.awaitArrivals(1);
            Payloads.write(producer.claim(key, 20), 1).flags(11).commit();
            Payloads.write(producer.claim(key, 20), 90).abort();
            Claim open = Payloads.write(late.claim(key, 20), 91);
            pool.executor(key).execute(() -> {});
            pool.submitToAll("marks", "all", Payloads.of(2), 12);
            pool.submit(pool.key("quotes", "A"), Payloads.of(92, 20));
            pool.submit(pool.key("quotes", "A"), Payloads.of(3, 20), 0, 20, 13);
            assertThat(pool.halt(Duration.ZERO).unprocessed()).isEqualTo(5);
            Pools.assertRejected(RejectedException.Reason.CLOSED, open::commit);
        }

        List<String> resent = new ArrayList<>();
        try (Journal journal = Journal.open(directory);
                ThreadlessPool next = Pools.tiny(
                                frame -> resent.add(frame.key() + " " + Payloads.idOf(frame) + " " + frame.flags()))
                        .startThreadless()) {
            assertThat(journal.ending()).isEqualTo(Journal.Ending.UNCLEAN);
            RecordedCall running = journal.shards().get(0).runningCall().orElseThrow();
            assertThat(running.wasRunning()).isTrue();
            assertThat(Payloads.idOf(running.frame().orElseThrow())).isZero();
            assertThat(journal.unhandled()).extracting(Frame::sequence).containsExactly(1L, 3L, 1L);
            for (Frame frame : journal.unhandled()) {
                next.submit(next.key(frame.key()), frame);
            }
        }
        assertThat(resent).containsExactly("trades/BTCUSDT 1 11", "marks/all 2 12", "quotes/A 3 13");
    }

    /** No kill can be aimed between a producer's two stores, so this undoes the second. */
    @Test
    void framesBehindAReservationThatWasNeverMarkedOpenAreUnhandled() throws IOException {
        ThreadlessPool pool = recording(frame -> {}).startThreadless();
        Key key = Pools.anyKey(pool);
        pool.newProducer().claim(key, 200);
        Pools.submitIds(pool, key, 3);
        pool.halt(Duration.ZERO);
        try (FileChannel ring =
                FileChannel.open(directory.resolve("ring-0000-00000000.awp"), StandardOpenOption.WRITE)) {
            ring.write(ByteBuffer.allocate(16), 4096);
        }

        try (Journal journal = Journal.open(directory)) {
            assertThat(idsIn(journal.unhandled())).isEqualTo(range(0, 3));
        }
    }

    @Test
    void aDirectoryInUseIsRefusedToPoolsAndReadersOfAnyProcess() throws Exception {
        try (WorkerPool pool = recording(frame -> {}).start()) {
            Intruder.main(new String[] {directory.resolve(".").toString()});
            ForkedJvm.of(Intruder.class).run(directory.toString());
            Pools.submitIds(pool, Pools.anyKey(pool), 3);
        }
        try (Journal journal = Journal.open(directory)) {
            assertThat(handledIds(journal.shards().get(0))).isEqualTo(range(0, 3));
        }
    }

    static final class Intruder {
        public static void main(String[] args) {
            Path directory = Path.of(args[0]);
            assertThatIllegalStateException()
                    .isThrownBy(Pools.tiny(frame -> {}).recordTo(directory)::start)
                    .withMessageContainingAll(args[0], "in use");
            assertThatThrownBy(() -> Journal.open(directory))
                    .isInstanceOf(JournalException.class)
                    .hasMessageContaining("still records");
        }
    }

    @Test
    void anEarlierRunIsNeverOverwritten() throws IOException {
        try (WorkerPool pool = recording(frame -> {}).start()) {
            Pools.submitIds(pool, Pools.anyKey(pool), 3);
        }
        List<String> before = files();

        assertThatIllegalStateException()
                .isThrownBy(recording(frame -> {})::start)
                .withMessageContaining("earlier run");

        assertThat(files()).isEqualTo(before);
        try (Journal journal = Journal.open(directory)) {
            assertThat(handledIds(journal.shards().get(0))).isEqualTo(range(0, 3));
        }
    }

    @Test
    void aStartThatFailsLeavesTheDirectoryFree() throws IOException {
        Files.writeString(directory.resolve("notes.txt"), "mine");
        assertThatIllegalStateException()
                .isThrownBy(recording(frame -> {}).name("unlucky").handlerFactory(worker -> {
                    throw new IllegalStateException("no handler today");
                })::start);

        assertThat(files()).containsExactly("notes.txt");
        assertThat(Pools.threadsOf("unlucky")).isEmpty();
        recording(frame -> {}).start().close();
    }

    @Test
    void settingsThatCannotWorkAreRefusedByName() throws IOException {
        assertThatIllegalArgumentException()
                .isThrownBy(recording(frame -> {}).workers(2).workersPerShard(2).ringMode(RingMode.MPMC)::start)
                .withMessageContainingAll("recordTo", "workersPerShard");
        assertThatIllegalArgumentException()
                .isThrownBy(recording(frame -> {}).recordLimit(1_000)::start)
                .withMessageContainingAll("recordLimit is 1000", "at least 49152");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WorkerPool.builder().recordLimit(0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WorkerPool.builder().recordTo(Path.of("")));
        assertThat(files()).isEmpty();

        Path file = Files.createFile(directory.resolve("plain"));
        assertThatIllegalStateException()
                .isThrownBy(Pools.tiny(frame -> {}).recordTo(file)::start)
                .withMessageContainingAll("cannot record to", "plain");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void segmentsKeepToTheLimitAndTheReaderSaysThatTheStartIsGone(boolean threadless) throws IOException {
        Properties settings = new Properties();
        settings.setProperty("recordTo", directory.toString());
        settings.setProperty("recordLimit", "96k");
        WorkerPool.Builder builder = Pools.tiny(frame -> {}).configure(settings, "");
        try (WorkerPool pool = threadless ? builder.startThreadless() : builder.start()) {
            for (int id = 0; id < 5_000; id++) {
                pool.submit(Pools.anyKey(pool), Payloads.of(id));
                if (id % 10 == 0) {
                    assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
                    assertThat(segmentBytes()).isLessThanOrEqualTo(96 << 10);
                }
            }
        }

        Transcript replayed = new Transcript();
        try (Journal journal = Journal.open(directory)) {
            ShardJournal shard = journal.shards().get(0);
            List<Long> left = handledIds(shard);
            assertThat(shard.isStartGone()).isTrue();
            assertThat(left).hasSizeGreaterThan(100).isEqualTo(range(5_000 - left.size(), 5_000));
            WorkerPool.Builder handlers = WorkerPool.builder().handlerFactory(replayed.handlers(frame -> {}));
            assertThatIllegalStateException()
                    .isThrownBy(() -> journal.replay(handlers))
                    .withMessageContaining("recordLimit");
            shard.replay(handlers);
            assertThat(replayed.of(0))
                    .startsWith("factory 0 POOL_START", "start true")
                    .endsWith("stop");
            assertThat(replayed.of(0))
                    .filteredOn(line -> line.startsWith("frame"))
                    .hasSameSizeAs(left);
        }
    }

    @Test
    void retiredKeysAndSpentRingsTakeNoSpace() throws IOException {
        Gate gate = new Gate(frame -> {});
        WorkerPool pool = recording(gate)
                .stallThreshold(Duration.ofMillis(100))
                .stallPolicy(StallPolicy.RESTART)
                .stallGrace(Duration.ZERO)
                .errorHandler((frame, error) -> {})
                .listener(event -> {})
                .start();
        try (gate) {
            pool.submit(Pools.anyKey(pool), Payloads.of(0));
            Await.until("the restart", () -> pool.metrics().restarts() == 1);
            Path first = directory.resolve("ring-0000-00000000.awp");
            Await.until("the first ring is deleted", () -> !Files.exists(first));
            for (int i = 0; i < 500; i++) {
                pool.retire(pool.key("trades", "S".repeat(i % 200)));
                assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
            }

            assertThat(files()).contains("ring-0000-00000001.awp");
            assertThat(Files.size(directory.resolve("keys.awp"))).isLessThan(4096);
        } finally {
            pool.shutdown(Await.PATIENCE);
        }
    }

    @Test
    void aWarmUpLeavesNothing() throws IOException {
        try (WorkerPool pool = recording(frame -> {})
                .handlerFactory(worker -> frame -> {})
                .warmUp(Duration.ZERO, scratch -> Pools.submitIds(scratch, Pools.anyKey(scratch), 10))
                .start()) {
            pool.submit(Pools.anyKey(pool), Payloads.of(77));
        }

        assertThat(files()).allMatch(name -> name.endsWith(".awp") || name.equals("owner"));
        try (Journal journal = Journal.open(directory)) {
            assertThat(handledIds(journal.shards().get(0))).containsExactly(77L);
        }
    }

    @Test
    void anInterruptedCallerHarmsNoFile() {
        Thread.currentThread().interrupt();
        try (ThreadlessPool pool = recording(frame -> {})
                .conflatedFeeds(256, "quotes")
                .recordLimit(1 << 20)
                .startThreadless()) {
            for (int id = 0; id < 3_000; id++) {
                pool.submit("quotes", "S" + id % 100, Payloads.of(id));
                pool.drain();
            }
        }
        try (Journal journal = Journal.open(directory)) {
            assertThat(handledIds(journal.shards().get(0))).isEqualTo(range(0, 3_000));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aClosedJournalSaysSo() {
        recording(frame -> {}).start().close();
        Journal journal = Journal.open(directory);
        journal.close();

        assertThatIllegalStateException().isThrownBy(journal::unhandled).withMessageContaining("closed");
    }

    @Test
    void neitherTheProducerNorTheWorkerAllocatesAsSegmentsRoll() {
        AtomicLong handled = new AtomicLong();
        AtomicReference<Thread> worker = new AtomicReference<>();
        try (WorkerPool pool = recording(frame -> {})
                .recordLimit(96 << 10)
                .conflatedFeeds(64, "quotes")
                .handlerPerKey(context -> frame -> {
                    worker.set(Thread.currentThread());
                    context.schedule(0, context.nanoTime());
                    handled.addAndGet(frame.flags());
                })
                .start()) {
            Key trades = Pools.anyKey(pool);
            Key quotes = pool.key("quotes", "A");
            byte[] payload = Payloads.of(1, 64);
            Runnable round = () -> {
                for (int i = 0; i < 1_000; i++) {
                    long target = handled.get() + 1;
                    pool.submit(quotes, payload);
                    pool.submit(trades, payload, 0, payload.length, 1);
                    while (handled.get() < target) {
                        Thread.yield();
                    }
                }
            };
            round.run();

            assertThat(Allocations.leastBytes(Thread.currentThread(), round)).isZero();
            assertThat(Allocations.leastBytes(worker.get(), round)).isZero();
        }
    }
}
