package io.awp.bench.probe;

import io.awp.RingMode;
import io.awp.bench.contenders.AwpSetup;
import io.awp.bench.contenders.Contender;
import io.awp.bench.contenders.DisruptorSetup;
import io.awp.bench.turn.Job;
import io.awp.bench.turn.Jvm;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Workload;
import java.io.Serializable;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import net.openhft.affinity.Affinity;
import org.HdrHistogram.Histogram;

/**
 * Times a JVM's first frames to one pinned, spinning worker, and then frames at the same pace once the compiler has settled.
 * A frame is stamped as it is sent, so a slow send delays the later frames without counting against them.
 */
public record ColdStart(Subject subject, List<Integer> cpus, Duration warmUpLimit) implements Job<ColdStart.Sample> {
    private static final int FIRST_FRAMES = 100;
    private static final int WARM_FRAMES = 1_000;
    private static final long GAP_NANOS = 200_000;

    /** Warming traffic is faster, but still leaves the worker idle between frames. */
    private static final long WARMING_GAP_NANOS = 2_000;

    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** What is started. All have a multi-producer ring. */
    public enum Subject {
        AWP,
        AWP_WARMED,
        DISRUPTOR
    }

    /**
     * One JVM's latencies, in nanoseconds.
     *
     * @param startNanos how long the start took, with any warm-up
     */
    public record Sample(Histogram first, Histogram warm, long startNanos) implements Serializable {}

    @Override
    public Sample run() throws InterruptedException {
        Workload work = new Workload(Traffic.of(64), 1, 1, 1, Workload.Waiting.SPINNING, cpus);
        Sink sink = new Sink();
        // This loads the native code for pinning, which is then no part of the start's time.
        BitSet allowed = Affinity.getAffinity();
        Affinity.setAffinity(allowed);
        long began = System.nanoTime();
        try (Contender contender = start(work, sink)) {
            long startNanos = System.nanoTime() - began;
            // The contender's threads would have inherited an earlier pinning.
            work.pinProducer(0);
            Contender.Sender sender = contender.newSender();
            Histogram first = time(sender, sink, FIRST_FRAMES, GAP_NANOS);
            Jvm.warmUp(() -> time(sender, sink, 10_000, WARMING_GAP_NANOS));
            return new Sample(first, time(sender, sink, WARM_FRAMES, GAP_NANOS), startNanos);
        } finally {
            Affinity.setAffinity(allowed);
        }
    }

    private Contender start(Workload work, Sink sink) {
        return switch (subject) {
            case AWP -> AwpSetup.of(RingMode.MPSC).start(work, List.of(sink));
            case AWP_WARMED -> {
                Sink scratch = new Sink();
                scratch.startTiming(System.nanoTime());
                yield AwpSetup.of(RingMode.MPSC)
                        .startWarm(
                                work,
                                List.of(sink),
                                List.of(scratch),
                                warmUpLimit,
                                sender -> send(sender, 500, WARMING_GAP_NANOS));
            }
            case DISRUPTOR ->
                new DisruptorSetup(true, 1024, DisruptorSetup.Waiting.BUSY_SPIN).start(work, List.of(sink));
        };
    }

    private static Histogram time(Contender.Sender sender, Sink sink, int frames, long gapNanos)
            throws InterruptedException {
        long expected = sink.count() + frames;
        long began = System.nanoTime();
        sink.startTiming(began);
        send(sender, frames, gapNanos);
        while (sink.count() < expected) {
            if (System.nanoTime() - began > PATIENCE_NANOS) {
                throw new IllegalStateException("only " + sink.count() + " of " + expected + " frames arrived");
            }
            Thread.sleep(1);
        }
        Histogram latencies = Sink.newHistogram();
        sink.stopTiming(latencies);
        return latencies;
    }

    private static void send(Contender.Sender sender, int frames, long gapNanos) {
        for (int i = 0; i < frames; i++) {
            sendAfter(sender, gapNanos);
        }
    }

    private static void sendAfter(Contender.Sender sender, long gapNanos) {
        long now = System.nanoTime();
        long due = now + gapNanos;
        while (now - due < 0) {
            now = System.nanoTime();
        }
        sender.send(0, now);
    }
}
