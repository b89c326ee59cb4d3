package io.awp.journal;

import static io.awp.journal.RecordingTest.handledIds;
import static io.awp.journal.RecordingTest.idsIn;
import static io.awp.journal.RecordingTest.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.Claim;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A limit on the size of a JVM's files stands in for a full disk: the write that passes it fails in the same way. */
@Tag("large")
class FullDiskTest {
    private static final String ONE_AND_A_HALF_MIB = "3072";

    @TempDir
    Path directory;

    private void runWithSmallFiles(Class<?> main, String argument) throws Exception {
        ForkedJvm.of(main)
                .under("sh", "-c", "ulimit -f " + ONE_AND_A_HALF_MIB + " && exec \"$@\"", "sh")
                .flags("-XX:TieredStopAtLevel=1")
                .run(directory.toString(), argument);
    }

    /** Two shards, whose segments are small enough to be written. */
    private static WorkerPool.Builder recording(String directory, FrameHandler handler, EventLog events) {
        return Pools.tiny(handler)
                .workers(2)
                .recordTo(Path.of(directory))
                .recordLimit(8 << 20)
                .listener(events);
    }

    @ParameterizedTest
    @ValueSource(strings = {"keys", "slab", "segment"})
    void everyShardFailsAndNothingAcceptedIsLost(String file) throws Exception {
        runWithSmallFiles(Strict.class, file);
    }

    /** Makes one kind of file too large, or has the next segment find its name taken. */
    private static void exhaust(String file, WorkerPool pool, String directory, int step) throws IOException {
        switch (file) {
            case "keys" -> pool.key("f".repeat(250), "s".repeat(240) + step);
            case "slab" -> pool.submit("quotes", "A", new byte[1]);
            default -> {
                if (step == 0) {
                    Files.createDirectory(Path.of(directory, "journal-0000-00000002.awp.tmp"));
                }
            }
        }
    }

    static final class Strict {
        public static void main(String[] args) throws IOException {
            EventLog events = new EventLog();
            WorkerPool.Builder builder = recording(args[0], frame -> {}, events);
            WorkerPool pool = (args[1].equals("slab") ? builder.conflatedFeeds(400_000, "quotes") : builder).start();
            Key key = pool.keyForShard(0);
            int accepted = 0;
            try {
                while (true) {
                    pool.submit(key, Payloads.of(accepted));
                    exhaust(args[1], pool, args[0], accepted++);
                }
            } catch (RejectedException e) {
                assertThat(e.reason()).isEqualTo(RejectedException.Reason.SHARD_FAILED);
                assertThat(e).hasMessageContaining("cannot record to");
            }
            events.await(PoolEvent.Kind.SHARD_FAILURE, 2);
            ShutdownReport report = pool.shutdown(Await.PATIENCE);

            assertThat(events.all(PoolEvent.Kind.RECORDING_FAILURE))
                    .singleElement()
                    .satisfies(event -> assertThat(event.cause().orElseThrow()).hasCauseInstanceOf(IOException.class));
            try (Journal journal = Journal.open(Path.of(args[0]))) {
                assertThat(journal.isCutShort()).isTrue();
                assertThat(handledIds(journal.shards().get(0))).isEqualTo(range(0, report.processed()));
                assertThat(idsIn(journal.unhandled())).isEqualTo(range(report.processed(), accepted));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"keys", "slab", "segment"})
    void aBestEffortPoolGoesOnUnrecorded(String file) throws Exception {
        runWithSmallFiles(BestEffort.class, file);
    }

    static final class BestEffort {
        private static final int FRAMES = 30_000;

        public static void main(String[] args) throws IOException {
            EventLog events = new EventLog();
            AtomicInteger handled = new AtomicInteger();
            WorkerPool.Builder builder = recording(
                            args[0], frame -> handled.addAndGet(frame.key().isLabelled() ? 0 : 1), events)
                    .recordBestEffort(true);
            WorkerPool pool = (args[1].equals("slab") ? builder.conflatedFeeds(400_000, "quotes") : builder).start();
            for (int id = 0; id < FRAMES; id++) {
                pool.submit(pool.keyForShard(0), Payloads.of(id));
                exhaust(args[1], pool, args[0], id);
            }
            assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();
            try (Producer producer = pool.newProducer();
                    Claim open = producer.claim(pool.keyForShard(1), 1)) {
                pool.submit(pool.keyForShard(1), Payloads.of(open.length()));
                pool.halt(Await.PATIENCE);
            }

            assertThat(handled).hasValue(FRAMES);
            assertThat(events.kinds()).containsExactly(PoolEvent.Kind.RECORDING_FAILURE);
            try (Journal journal = Journal.open(Path.of(args[0]))) {
                assertThat(journal.isCutShort()).isTrue();
                List<Long> recorded = handledIds(journal.shards().get(0)).stream()
                        .filter(id -> id != Payloads.CORRUPT)
                        .toList();
                assertThat(recorded).hasSizeBetween(1, FRAMES - 1).isEqualTo(range(0, recorded.size()));
                assertThat(journal.knowsUnhandled()).isFalse();
                assertThatIllegalStateException().isThrownBy(journal::unhandled).withMessageContaining("went on");
            }
        }
    }

    @Test
    void aStartWithNoRoomFailsAndLeavesNothing() throws Exception {
        runWithSmallFiles(Start.class, "");
        assertThat(directory).isEmptyDirectory();
    }

    static final class Start {
        public static void main(String[] args) {
            assertThatIllegalStateException()
                    .isThrownBy(recording(args[0], frame -> {}, new EventLog()).ringBytes(2 << 20)::start)
                    .withMessageContaining("cannot record to");
        }
    }
}
