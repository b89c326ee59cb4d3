package io.awp.bench;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import io.awp.bench.contenders.Setup;
import io.awp.bench.report.Figure;
import io.awp.bench.turn.Fork;
import io.awp.bench.turn.Job;
import io.awp.examples.feed.Compilers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.agrona.IoUtil;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Sends 64 bytes from another process to a spinning Java thread: from C through a native feed, and from a JVM through Aeron IPC.
 *
 * <p>Both writers run flat out, and then at a fixed pace. A frame starts with the time at which it was sent, on the monotonic clock
 * that all processes share, or with a mark. The first half of each phase is its warm-up.
 */
final class NativeFeeds {
    private static final long PHASE_NANOS = 3_000_000_000L;
    private static final long GAP_NANOS = 10_000;
    private static final int BYTES = 64;
    private static final int RING_BYTES = 1 << 20;
    private static final int STREAM = 1;

    // The marks.
    private static final long FLOOD = 0;
    private static final long HALF_WAY = -1;
    private static final long END = -2;

    private static final String C_WRITER = """
            #include "awp_feed.h"
            #include <stdlib.h>

            static awp_feed feed;
            static awp_key key;

            static int64_t now(void) {
                struct timespec time;
                clock_gettime(CLOCK_MONOTONIC, &time);
                return time.tv_sec * 1000000000L + time.tv_nsec;
            }

            static void put(int64_t first) {
                int64_t frame[8] = {first};
                awp_result result;
                while ((result = awp_feed_try_submit(&feed, key, 0, frame, sizeof frame)) == AWP_FULL) {
                    for (int64_t until = now() + 1000; now() < until;) {}
                }
                if (result != AWP_OK) exit(1);
            }

            int main(int count, char **arguments) {
                int64_t half = atol(arguments[2]) / 2, gap = atol(arguments[3]);
                alarm(60);
                if (awp_feed_open(&feed, arguments[1], "bench", NULL) || awp_feed_key(&feed, "a", "b", &key)) return 1;
                for (int part = 0; part < 4; part++) {
                    for (int64_t time = now(), end = time + half; time < end; time = now()) {
                        for (int i = 0; part < 2 && i < 1000; i++) put(0);
                        if (part >= 2) put(time);
                        while (part >= 2 && now() - time < gap) {}
                    }
                    put(part % 2 ? -2 : -1);
                }
                if (awp_feed_flush(&feed)) return 1;
                awp_feed_close(&feed);
                return 0;
            }
            """;

    private NativeFeeds() {}

    static Row row() {
        return Compilers.isInstalled("cc")
                ? new Row.Measurement(
                        "native-feed",
                        "64 bytes from another process to 1 spinning worker: a C feed, and Aeron IPC between two JVMs",
                        NativeFeeds::measure)
                : new Row.Skipped("native-feed", "it needs a C compiler");
    }

    private static List<Figure> measure(Plan plan) throws IOException {
        Path programs = Files.createTempDirectory("awp-bench-native");
        Path memory = Path.of("/dev/shm");
        Path shared = Files.createTempDirectory(Files.isWritable(memory) ? memory : programs, "awp-bench-native");
        try (Fork publisher = new Fork(Stream.concat(Stream.of(Setup.OPEN_INTERNALS), plan.jvmFlags().stream())
                .toList())) {
            String writer = Compilers.buildC(Files.writeString(programs.resolve("writer.c"), C_WRITER), programs)
                    .toString();
            String feeds = shared.resolve("feeds").toString();
            String driver = shared.resolve("aeron").toString();
            double[] awp = plan.runAlone(() -> readFeed(writer, feeds));
            var unused = publisher.submit((Job<Boolean>) () -> publish(driver));
            double[] aeron = plan.runAlone(() -> subscribe(driver));
            return List.of(
                    Figure.of("AWP: M frames/s", awp[0], 2),
                    Figure.of("Aeron IPC: M frames/s", aeron[0], 2),
                    Figure.of("AWP's rate over Aeron's", awp[0] / aeron[0], 2),
                    Figure.of("AWP: p50, µs", awp[1], 2),
                    Figure.of("Aeron IPC: p50, µs", aeron[1], 2),
                    Figure.of("AWP's p50 over Aeron's", awp[1] / aeron[1], 2));
        } finally {
            IoUtil.delete(shared.toFile(), true);
            IoUtil.delete(programs.toFile(), true);
        }
    }

    /** The same handler for both. */
    private static final class Meter {
        private final Histogram latencies = new Histogram(TimeUnit.MINUTES.toNanos(10), 3);
        private long frames;
        private long since;
        private double rate;
        private int ends;

        void onFrame(long first) {
            if (first == FLOOD) {
                frames++;
            } else if (first == HALF_WAY) {
                frames = 0;
                since = System.nanoTime();
                latencies.reset();
            } else if (first != END) {
                latencies.recordValue(System.nanoTime() - first);
            } else if (ends++ == 0) {
                rate = frames * 1e3 / (System.nanoTime() - since);
            }
        }

        double[] rateAndMedian() {
            if (ends != 2) {
                throw new IllegalStateException("the writer's last frame has not come");
            }
            return new double[] {rate, latencies.getValueAtPercentile(50) / 1e3};
        }
    }

    private static double[] readFeed(String writer, String directory) {
        Meter meter = new Meter();
        try (WorkerPool unused = WorkerPool.builder()
                .workers(1)
                .waitStrategy(WaitStrategy.busySpin())
                .acceptFeeds(Path.of(directory))
                .handler(frame -> meter.onFrame(frame.getLong(0)))
                .start()) {
            Compilers.run(writer, directory, PHASE_NANOS, GAP_NANOS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return meter.rateAndMedian();
    }

    /** The driver runs in the waiting publisher, so that no third thread needs a core. */
    private static boolean publish(String directory) {
        try (MediaDriver driver = MediaDriver.launch(new MediaDriver.Context()
                        .aeronDirectoryName(directory)
                        .threadingMode(ThreadingMode.INVOKER)
                        .termBufferSparseFile(false)
                        .ipcTermBufferLength(RING_BYTES));
                Aeron aeron = Aeron.connect(new Aeron.Context()
                        .aeronDirectoryName(directory)
                        .useConductorAgentInvoker(true)
                        .driverAgentInvoker(driver.sharedAgentInvoker()))) {
            Sender sender = new Sender(
                    aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, STREAM),
                    driver.sharedAgentInvoker(),
                    aeron.conductorAgentInvoker(),
                    new UnsafeBuffer(ByteBuffer.allocateDirect(BYTES)));
            while (!sender.to().isConnected()) {
                sender.conduct();
            }
            for (int part = 0; part < 4; part++) {
                sender.sendPart(part >= 2);
                sender.put(part % 2 == 1 ? END : HALF_WAY);
            }
            while (sender.to().isConnected()) {
                sender.conduct();
            }
            return true;
        }
    }

    private record Sender(ExclusivePublication to, AgentInvoker driver, AgentInvoker client, UnsafeBuffer frame) {
        void sendPart(boolean paced) {
            for (long time = System.nanoTime(), end = time + PHASE_NANOS / 2; time < end; time = System.nanoTime()) {
                for (int i = 0; i < (paced ? 1 : 1000); i++) {
                    put(paced ? time : FLOOD);
                }
                conduct();
                while (paced && System.nanoTime() - time < GAP_NANOS) {
                    Thread.onSpinWait();
                }
            }
        }

        void put(long first) {
            frame.putLong(0, first);
            while (to.offer(frame) < 0) {
                conduct();
            }
        }

        void conduct() {
            driver.invoke();
            client.invoke();
        }
    }

    private static double[] subscribe(String directory) {
        Meter meter = new Meter();
        FragmentHandler handler = (buffer, offset, length, header) -> meter.onFrame(buffer.getLong(offset));
        try (Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(directory));
                Subscription from = aeron.addSubscription(CommonContext.IPC_CHANNEL, STREAM)) {
            while (meter.ends < 2 && !from.isClosed()) {
                if (from.poll(handler, 256) == 0) {
                    Thread.onSpinWait();
                }
            }
        }
        return meter.rateAndMedian();
    }
}
