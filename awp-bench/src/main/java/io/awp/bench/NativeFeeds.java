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
import io.awp.bench.report.Figure;
import io.awp.bench.report.Spread;
import io.awp.bench.turn.Fork;
import io.awp.examples.feed.Compilers;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import net.openhft.affinity.Affinity;
import org.HdrHistogram.Histogram;
import org.agrona.IoUtil;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Sends 64 bytes from another process to a spinning Java thread: from C through a native feed, and from a JVM through Aeron IPC.
 *
 * <p>Both writers run flat out, and then at a fixed pace. A frame starts with the time at which it was sent, on the monotonic clock
 * that all processes share, or with a mark. The first half of each phase is its warm-up. The
 * contenders take turns, in JVMs that stay warm.
 */
final class NativeFeeds {
    private static final int WARM_UP_ROUNDS = 3;
    private static final int TURNS_PER_PHASE = 4;

    /** How long the subscriber may pause when it is close behind the flood, as AWP's worker does. */
    private static final long PAUSE_NANOS = 15_000;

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

    /** The writer gets the first CPU, and the reader the second. */
    static Row row(List<Integer> cpus) {
        return Compilers.isInstalled("cc")
                ? new Row.Measurement(
                        "native-feed",
                        "64 bytes from another process to 1 spinning worker: a C feed, and Aeron IPC between two JVMs",
                        plan -> measure(plan, cpus.get(0), cpus.get(1)))
                : new Row.Skipped("native-feed", "it needs a C compiler");
    }

    /** A rate in million frames a second, and a median latency in microseconds. */
    private record Turn(double rate, double median) implements Serializable {}

    private record Round(Turn awp, Turn aeron, Turn pausingAeron) {}

    private static List<Figure> measure(Plan plan, int writerCpu, int readerCpu) throws IOException {
        Path programs = Files.createTempDirectory("awp-bench-native");
        Path memory = Path.of("/dev/shm");
        Path shared = Files.createTempDirectory(Files.isWritable(memory) ? memory : programs, "awp-bench-native");
        List<Round> rounds = new ArrayList<>();
        try {
            String writer = Compilers.buildC(Files.writeString(programs.resolve("writer.c"), C_WRITER), programs)
                    .toString();
            for (int fork = 0; fork < plan.forks(); fork++) {
                try (Fork pool = plan.newFork();
                        Fork publisher = plan.newFork();
                        Fork subscriber = plan.newFork()) {
                    for (int round = -WARM_UP_ROUNDS; round < plan.rounds(); round++) {
                        long nanos = plan.turn().toNanos() * TURNS_PER_PHASE;
                        String directory = shared.resolve(fork + "." + round).toString();
                        Turn awp = pool.run(() -> readFeed(writer, directory, nanos, writerCpu, readerCpu));
                        List<Turn> aeron = new ArrayList<>();
                        for (long pause : new long[] {0, PAUSE_NANOS}) {
                            String driver = directory + "." + pause;
                            var published = publisher.submit(() -> publish(driver, nanos, writerCpu));
                            aeron.add(subscriber.run(() -> subscribe(driver, pause, readerCpu)));
                            var unused = published.get();
                        }
                        if (round >= 0) {
                            rounds.add(new Round(awp, aeron.get(0), aeron.get(1)));
                        }
                    }
                }
            }
        } finally {
            IoUtil.delete(shared.toFile(), true);
            IoUtil.delete(programs.toFile(), true);
        }
        return List.of(
                figure("AWP: M frames/s", rounds, round -> round.awp.rate),
                figure("Aeron IPC: M frames/s", rounds, round -> round.aeron.rate),
                figure("Aeron IPC with a pause: M frames/s", rounds, round -> round.pausingAeron.rate),
                figure("AWP's rate over Aeron's", rounds, round -> round.awp.rate / round.aeron.rate),
                figure(
                        "AWP's rate over Aeron's with a pause",
                        rounds,
                        round -> round.awp.rate / round.pausingAeron.rate),
                figure("AWP: p50, µs", rounds, round -> round.awp.median),
                figure("Aeron IPC: p50, µs", rounds, round -> round.aeron.median),
                figure("AWP's p50 over Aeron's", rounds, round -> round.awp.median / round.aeron.median));
    }

    private static Figure figure(String name, List<Round> rounds, ToDoubleFunction<Round> value) {
        return Figure.of(name, Spread.of(rounds.stream().mapToDouble(value)), 2);
    }

    /** Runs a job on one CPU. Processes that it starts stay there too. */
    private static <T> T pinned(int cpu, Callable<T> job) {
        BitSet allowed = Affinity.getAffinity();
        Affinity.setAffinity(cpu);
        try {
            return job.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        } finally {
            Affinity.setAffinity(allowed);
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

        Turn turn() {
            if (ends != 2) {
                throw new IllegalStateException("the writer's last frame has not come");
            }
            return new Turn(rate, latencies.getValueAtPercentile(50) / 1e3);
        }
    }

    private static Turn readFeed(String writer, String directory, long phaseNanos, int writerCpu, int readerCpu) {
        Meter meter = new Meter();
        try (WorkerPool unused = WorkerPool.builder()
                .workers(1)
                .pinTo(readerCpu)
                .waitStrategy(WaitStrategy.busySpin())
                .acceptFeeds(Path.of(directory))
                .handler(frame -> meter.onFrame(frame.getLong(0)))
                .start()) {
            pinned(writerCpu, () -> {
                Compilers.run(writer, directory, phaseNanos, GAP_NANOS);
                return true;
            });
        }
        return meter.turn();
    }

    /** The driver runs in the waiting publisher, so that no third thread needs a core. */
    private static boolean publish(String directory, long phaseNanos, int cpu) {
        try (MediaDriver driver = MediaDriver.launch(new MediaDriver.Context()
                        .aeronDirectoryName(directory)
                        .threadingMode(ThreadingMode.INVOKER)
                        .termBufferSparseFile(false)
                        .dirDeleteOnShutdown(true)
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
            return pinned(cpu, () -> {
                for (int part = 0; part < 4; part++) {
                    sender.sendPart(part >= 2, phaseNanos / 2);
                    sender.put(part % 2 == 1 ? END : HALF_WAY);
                }
                while (sender.to().isConnected()) {
                    sender.conduct();
                }
                return true;
            });
        }
    }

    private record Sender(ExclusivePublication to, AgentInvoker driver, AgentInvoker client, UnsafeBuffer frame) {
        void sendPart(boolean paced, long nanos) {
            for (long time = System.nanoTime(), end = time + nanos; time < end; time = System.nanoTime()) {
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

    private static Turn subscribe(String directory, long pauseNanos, int cpu) {
        Meter meter = new Meter();
        FragmentHandler handler = (buffer, offset, length, header) -> meter.onFrame(buffer.getLong(offset));
        try (Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(directory));
                Subscription from = aeron.addSubscription(CommonContext.IPC_CHANNEL, STREAM)) {
            return pinned(cpu, () -> {
                while (meter.ends < 2 && !from.isClosed()) {
                    int frames = from.poll(handler, 256);
                    if (pauseNanos > 0 && meter.ends == 0 && frames < 192) {
                        for (long began = System.nanoTime(); System.nanoTime() - began < pauseNanos; ) {
                            Thread.onSpinWait();
                        }
                    } else if (frames == 0) {
                        Thread.onSpinWait();
                    }
                }
                return meter.turn();
            });
        }
    }
}
