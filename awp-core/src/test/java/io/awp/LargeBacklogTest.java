package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.RejectedException.Reason;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Shutdowns;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A shutdown costs the same whatever is left in the rings, and its report can still list all of that. */
@Tag("large")
class LargeBacklogTest {
    private static final int SHARDS = 4;

    @Test
    void theReportFitsAHeapFarSmallerThanTheBacklog() throws Exception {
        ForkedJvm.of(SmallHeap.class)
                .flags("-Xmx16m", "-XX:MaxDirectMemorySize=256m", "-XX:+ExitOnOutOfMemoryError")
                .run();
    }

    /** Leaves a million frames behind, which is 16 bytes of heap for each. */
    static final class SmallHeap {
        public static void main(String[] args) {
            var gate = new Gate(frame -> {});
            WorkerPool pool = quiet(gate).workers(SHARDS).ringBytes(16 << 20).start();
            int each = fillAll(pool);
            gate.awaitArrivals(SHARDS);

            ShutdownReport report = pool.shutdown(Duration.ofMillis(100));

            assertCounts(report, 0, 0, (long) SHARDS * each);
            assertThat(report.runningCalls()).hasSize(SHARDS);
            assertThat(report.toString()).contains(SHARDS * each + " unprocessed");
            for (ShardReport shard : report.shards()) {
                long next = 0;
                for (Frame frame : shard.unprocessedFrames()) {
                    if (frame.getLong(0) != next++) {
                        throw new AssertionError("frame " + frame.getLong(0) + " is at index " + (next - 1));
                    }
                }
                assertThat(next).isEqualTo(each);
            }
        }
    }

    @Test
    void aShutdownDoesNotWalkTheBacklog() throws Exception {
        ForkedJvm.of(Effort.class).flags("-XX:MaxDirectMemorySize=256m").run();
    }

    /**
     * Compares CPU times, which other processes do not stretch. A threadless pool makes its report on the calling thread,
     * so that thread's time is all of it. The first halts load the code.
     */
    static final class Effort {
        public static void main(String[] args) throws ReflectiveOperationException {
            long filling = 0;
            long halting = 0;
            for (int ringBytes : new int[] {4096, 4096, 4096, 4096, 16 << 20}) {
                ThreadlessPool pool = WorkerPool.builder()
                        .workers(SHARDS)
                        .ringBytes(ringBytes)
                        .handler(frame -> {})
                        .startThreadless();
                long began = cpuNanos();
                int each = fillAll(pool);
                long filled = cpuNanos();
                ShutdownReport report = pool.halt(Duration.ZERO);
                halting = cpuNanos() - filled;
                filling = filled - began;
                assertCounts(report, 0, 0, (long) SHARDS * each);
            }
            assertThat(halting).as("CPU time of the halt").isLessThan(filling / 10);
        }

        /** It goes by reflection because the library's module does not read {@code java.management}. */
        private static long cpuNanos() throws ReflectiveOperationException {
            Object bean = Class.forName("java.lang.management.ManagementFactory")
                    .getMethod("getThreadMXBean")
                    .invoke(null);
            return (long) Class.forName("java.lang.management.ThreadMXBean")
                    .getMethod("getCurrentThreadCpuTime")
                    .invoke(bean);
        }
    }

    /** Fills every ring with frames that hold their index. Returns how many each ring took. */
    private static int fillAll(WorkerPool pool) {
        ByteBuffer payload = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        int count = 0;
        for (int shard = 0; shard < SHARDS; shard++) {
            Key key = pool.keyForShard(shard);
            count = 0;
            while (pool.trySubmit(key, payload.putLong(0, count))) {
                count++;
            }
        }
        return count;
    }

    /** The event has the counts, which take a walk. Neither the caller nor the supervisor, which it waits for, may do that. */
    @Test
    void flightRecorderGetsTheCountsFromAThreadThatTheShutdownDoesNotWaitFor(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("shutdown.jfr");
        var gate = new Gate(frame -> {});
        int each;
        try (var recording = new Recording();
                gate) {
            recording.start();
            WorkerPool pool = quiet(gate)
                    .name("large-backlog")
                    .workers(SHARDS)
                    .ringBytes(2 << 20)
                    .start();
            each = fillAll(pool);
            pool.shutdown(Duration.ZERO);
            gate.open();
            Shutdowns.awaitNoThreads(pool);
            recording.dump(file);
        }

        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event ->
                        event.hasField("unprocessed") && event.getString("pool").equals("large-backlog"))
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.getLong("unprocessed")).isEqualTo((long) SHARDS * each);
                    assertThat(event.getThread().getJavaName())
                            .isNotIn(Thread.currentThread().getName(), "large-backlog-supervisor");
                });
    }

    private record Task(int number) implements Runnable {
        @Override
        public void run() {}
    }

    @ParameterizedTest
    @EnumSource(names = {"SPSC", "MPSC"})
    void framesAndTasksAreListedInOrderAndByIndexWithoutTheClaimsThatNeverCommitted(RingMode mode) {
        var random = new Random(20_251_225);
        var gate = new Gate(frame -> {});
        List<Long> ids = new ArrayList<>();
        List<Long> sequences = new ArrayList<>();
        List<Runnable> tasks = new ArrayList<>();
        List<Claim> open = new ArrayList<>();
        WorkerPool pool = quiet(gate).ringMode(mode).ringBytes(2 << 20).start();
        try (gate) {
            Key key = anyKey(pool);
            Producer producer = pool.newProducer();
            // The first record is a frame, whose call is still running at the end.
            for (int id = 0; id < 9_000; id++) {
                int choice = id == 0 ? 99 : random.nextInt(100);
                if (choice == 0) {
                    open.add(Payloads.write(pool.newProducer().claim(key, Payloads.lengthFor(id)), id));
                } else if (choice < 15) {
                    Payloads.write(producer.claim(key, Payloads.lengthFor(id)), id)
                            .abort();
                } else if (choice < 45) {
                    tasks.add(new Task(id));
                    pool.executor(key).execute(tasks.get(tasks.size() - 1));
                } else {
                    sequences.add((long) ids.size() + tasks.size());
                    ids.add((long) id);
                    pool.submit(key, Payloads.of(id));
                }
            }
            gate.awaitArrivals(1);

            ShutdownReport report = pool.shutdown(Duration.ZERO);

            // Some late commits come before the report is first read, and some after.
            open.subList(0, open.size() / 2).forEach(claim -> assertRejected(Reason.CLOSED, claim::commit));
            List<Frame> frames = report.shards().get(0).unprocessedFrames();
            List<Runnable> left = report.shards().get(0).unprocessedTasks();
            assertThat(Payloads.idOf(frames.get(ids.size() - 1))).isEqualTo(ids.get(ids.size() - 1));
            open.subList(open.size() / 2, open.size()).forEach(claim -> assertRejected(Reason.CLOSED, claim::commit));
            for (int i = 0; i < 3_000; i++) {
                int at = random.nextInt(ids.size());
                assertThat(Payloads.idOf(frames.get(at))).isEqualTo(ids.get(at));
                assertThat(frames.get(at).sequence()).isEqualTo(sequences.get(at));
                int taskAt = random.nextInt(tasks.size());
                assertThat(left.get(taskAt)).isSameAs(tasks.get(taskAt));
            }
            assertThat(unprocessedIds(report)).isEqualTo(ids);
            assertThat(List.copyOf(left)).isEqualTo(tasks);
            assertThatThrownBy(() -> Payloads.idOf(frames.get(ids.size())))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertCounts(report, 0, 0, (long) ids.size() + tasks.size());
        }
    }
}
