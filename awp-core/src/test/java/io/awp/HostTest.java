package io.awp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.PoolEvent.Kind;
import io.awp.journal.Journal;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import io.awp.testing.Stalls;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The library does not disturb the application around it, and its limits are the ones that it states. */
class HostTest {
    private final EventLog events = new EventLog();

    @Test
    void aWorkerNeverWaitsForASlowLog() throws Exception {
        ForkedJvm.of(SlowLog.class).flags("-XX:TieredStopAtLevel=1").run();
    }

    /** The JDK's logging writes to {@link System#err}, which blocks here. */
    static final class SlowLog {
        public static void main(String[] args) {
            var writing = new CountDownLatch(1);
            System.setErr(new PrintStream(
                    new OutputStream() {
                        @Override
                        public void write(int value) {
                            if (!Thread.currentThread().getName().equals("main")) {
                                writing.countDown();
                                new Semaphore(0).acquireUninterruptibly();
                            }
                        }
                    },
                    true,
                    UTF_8));
            var recorder = new Recorder();
            var first = new Gate(frame -> {
                throw new IllegalStateException("a bad order");
            });
            WorkerPool pool = Pools.tiny(frame -> (Payloads.idOf(frame) == 0 ? first : recorder).onFrame(frame))
                    .waitStrategy(WaitStrategy.yielding())
                    .start();
            Pools.submitIds(pool, Pools.anyKey(pool), 2);
            first.awaitArrivals(1);
            Thread worker = Pools.threadsOf(pool.name()).stream()
                    .filter(thread -> thread.getName().contains("worker"))
                    .findFirst()
                    .orElseThrow();
            Await.parked(worker);

            first.open();

            // A worker that yields has no other reason for a timed wait.
            while (recorder.count() == 0) {
                if (worker.getState() == Thread.State.TIMED_WAITING) {
                    System.out.println("the worker waits at " + List.of(worker.getStackTrace()));
                    Runtime.getRuntime().halt(1);
                }
                Thread.yield();
            }
            Await.until("the failure is being logged", () -> writing.getCount() == 0);
            // Logging's own shutdown hook would wait for the console.
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    void metricsKeepsTheInterruptFlag() {
        try (WorkerPool pool =
                Pools.tiny(frame -> {}).timing(Timing.EVERY_FRAME).start()) {
            Background<Object> reader = Background.run("reader", () -> {
                for (int i = 0; i < 2_000; i++) {
                    Thread.currentThread().interrupt();
                    PoolMetrics metrics = pool.metrics();
                    assertThat(Thread.interrupted())
                            .as("the flag after %d frames", metrics.processed())
                            .isTrue();
                }
            });
            byte[] payload = Payloads.of(0);
            while (!reader.isDone()) {
                pool.submit(Pools.anyKey(pool), payload);
            }
            reader.join();
        }
    }

    @Test
    void metricsStaysRightAsALargeBacklogGrowsAndDrains() {
        int step = 50_000;
        var gate = new Gate(frame -> {});
        try (WorkerPool pool = Shutdowns.quiet(gate).ringBytes(1 << 23).start();
                Producer producer = pool.newProducer();
                gate) {
            Key key = Pools.anyKey(pool);
            long submitted = 0;
            long processed = 0;
            // The backlog stays over one step, while the ring goes round twice.
            for (int round = 0; round < 12; round++) {
                for (int i = 0; i < step; i++) {
                    Claim claim = producer.claim(key, 8);
                    if (i % 10 == 0) {
                        claim.abort();
                    } else {
                        claim.commit();
                        submitted++;
                    }
                }
                if (round >= 2) {
                    gate.allow(step / 10 * 9);
                    processed += step / 10 * 9L;
                }
                gate.awaitArrivals((int) processed + 1);

                PoolMetrics metrics = pool.metrics();
                assertThat(metrics.submitted()).isEqualTo(submitted);
                assertThat(metrics.processed()).isEqualTo(processed);
                assertThat(metrics.depth()).isEqualTo(submitted - processed);
            }
        }
    }

    @Test
    void metricsCountsAClaimThatCommitsBehindLaterFrames() {
        try (ThreadlessPool pool = Pools.tiny(frame -> {}).ringBytes(1 << 20).startThreadless();
                Producer producer = pool.newProducer()) {
            Claim claim = producer.claim(Pools.anyKey(pool), 8);
            Pools.submitIds(pool, Pools.anyKey(pool), 5_000);
            assertThat(pool.metrics().submitted()).isEqualTo(5_000);

            claim.commit();

            assertThat(pool.metrics().submitted()).isEqualTo(5_001);
            pool.drain();
            assertThat(pool.metrics().depth()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseParallelGC"})
    void aCountedLoopIsReportedWithoutFreezingTheJvm(String collector, @TempDir Path directory) throws Exception {
        Path log = directory.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        collector,
                        // These have the loop compiled before it runs, and leave the JVM no safepoint of its own to ask
                        // for.
                        "-XX:-TieredCompilation",
                        "-Xbatch",
                        "-XX:TieredStopAtLevel=4",
                        "-Xmn256m",
                        "-XX:+UnlockDiagnosticVMOptions",
                        "-XX:GuaranteedSafepointInterval=0",
                        "-cp",
                        System.getProperty("java.class.path"),
                        CountedLoop.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        try {
            Await.until("the JVM reports", () -> log.toFile().length() > 0 || !process.isAlive());
            assertThat(Files.readString(log, UTF_8)).startsWith("stalled in BTCUSDT, with 1 call running");
        } finally {
            // It could not exit by itself until the loop ends.
            process.destroyForcibly().waitFor();
        }
    }

    /** Its handler loops for minutes with no safepoint, so a JVM that asks for its stack reports nothing in time. */
    static final class CountedLoop {
        private static volatile double sink = 1;

        public static void main(String[] args) throws Exception {
            for (int i = 0; i < 30_000; i++) {
                sink = spin(100, sink);
            }
            var events = new EventLog();
            WorkerPool pool = Pools.tiny(frame -> sink = spin(Integer.MAX_VALUE - 1, sink))
                    .stallThreshold(Stalls.THRESHOLD)
                    .listener(events)
                    .start();
            pool.submit(Pools.anyKey(pool), Payloads.of(0));

            Key key = events.await(Kind.STALL).call().flatMap(RunningCall::key).orElseThrow();
            ShutdownReport report = pool.shutdown(Duration.ofMillis(100));

            System.out.println("stalled in " + key.symbol() + ", with "
                    + report.runningCalls().size() + " call running");
        }

        private static double spin(int steps, double seed) {
            double value = seed;
            for (int i = 0; i < steps; i++) {
                value = Math.sqrt(Math.sqrt(Math.sqrt(value + i) + 1) + 2);
                value = Math.sqrt(Math.sqrt(Math.sqrt(value + i) + 3) + 4);
            }
            return value;
        }
    }

    @Test
    void maxPayloadBytesIsTheLimitOfTheRingsAndAConflatedFeedHasItsOwn() {
        var recorder = new Recorder();
        try (WorkerPool pool =
                Pools.tiny(recorder).conflatedFeeds(100_000, "books").start()) {
            pool.submit("trades", "BTC", Payloads.of(0, pool.maxPayloadBytes()));
            pool.submit("books", "BTC", Payloads.of(1, 100_000));

            assertThatThrownBy(() -> pool.submit("trades", "BTC", new byte[pool.maxPayloadBytes() + 1]))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> pool.submit("books", "BTC", new byte[100_001]))
                    .isInstanceOf(IllegalArgumentException.class);
        }
        assertThat(recorder.ids()).containsExactlyInAnyOrder(0L, 1L);
    }

    @Test
    void aJournalWithNoLimitKeepsEverything(@TempDir Path directory) {
        int frames = 20_000;
        record(Pools.tiny(frame -> {}).recordTo(directory), frames);

        AtomicLong next = new AtomicLong();
        try (Journal journal = Journal.open(directory)) {
            assertThat(journal.shards().get(0).isStartGone()).isFalse();
            journal.replay(Pools.tiny(frame -> next.compareAndSet(Payloads.idOf(frame), next.get() + 1)));
        }
        assertThat(next).hasValue(frames);
        assertThat(events.kinds()).doesNotContain(Kind.RECORDING_OVERWRITE);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 20_000})
    void onlyTheFirstOverwriteOfALimitedJournalIsAnEvent(int frames, @TempDir Path directory) {
        record(Pools.tiny(frame -> {}).recordTo(directory).recordLimit(1 << 20), frames);

        boolean overwritten = frames > 100;
        assertThat(events.all(Kind.RECORDING_OVERWRITE)).hasSize(overwritten ? 1 : 0);
        try (Journal journal = Journal.open(directory)) {
            assertThat(journal.shards().get(0).isStartGone()).isEqualTo(overwritten);
        }
    }

    private void record(WorkerPool.Builder builder, int frames) {
        try (WorkerPool pool = builder.listener(events).start()) {
            Pools.submitIds(pool, Pools.anyKey(pool), frames);
        }
    }
}
