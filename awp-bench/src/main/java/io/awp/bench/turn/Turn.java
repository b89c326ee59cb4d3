package io.awp.bench.turn;

import io.awp.bench.contenders.Contender;
import io.awp.bench.contenders.Setup;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts a contender, sends it some frames, checks their sum and stops it. Only the sending and draining are timed. */
public final class Turn {
    private static final int MAX_PACED_FRAMES = 4_000_000;

    /** The producers' loop is entered anew this often, so that it runs as ordinary compiled code. */
    private static final int CHUNK = 1024;

    private final Workload work;
    private final int frames;
    private final long[] schedule;
    private final Sink.@Nullable Stopwatch stopwatch;
    private final List<Sink> sinks;
    private final AtomicInteger starting;
    private final AtomicInteger sending;
    private volatile boolean started;
    private long beganNanos;
    private long endedNanos;

    /** A closed loop sends {@code frames}; an open one sends what is due within {@code nanos}. */
    public Turn(Workload work, int frames, long nanos) {
        boolean paced = work.traffic().isPaced();
        this.work = work;
        this.schedule = paced ? work.traffic().schedule(nanos, MAX_PACED_FRAMES) : new long[0];
        this.frames = paced ? schedule.length : frames;
        this.stopwatch = paced ? new Sink.Stopwatch(schedule) : null;
        this.sinks =
                Stream.generate(() -> new Sink(stopwatch)).limit(work.workers()).toList();
        this.starting = new AtomicInteger(work.producers());
        this.sending = new AtomicInteger(work.producers());
    }

    public Score run(Setup setup, boolean measureIdle) throws InterruptedException {
        Double idleShare = null;
        try (Contender contender = setup.start(work, sinks)) {
            List<Thread> producers = IntStream.range(0, work.producers())
                    .mapToObj(i -> new Thread(() -> produce(i, contender)))
                    .toList();
            producers.forEach(Thread::start);
            for (Thread producer : producers) {
                producer.join();
            }
            if (measureIdle) {
                idleShare = idleShare();
            }
        }
        checkSum(setup);
        return new Score(
                frames * 1e9 / (endedNanos - beganNanos), stopwatch == null ? null : stopwatch.latencies(), idleShare);
    }

    private void produce(int producer, Contender contender) {
        work.pinProducer(producer);
        Contender.Sender sender = contender.newSender();
        if (starting.decrementAndGet() == 0) {
            beganNanos = System.nanoTime();
            if (stopwatch != null) {
                stopwatch.start(beganNanos);
            }
            started = true;
        }
        while (!started) {
            Thread.yield();
        }
        int end = (int) ((producer + 1L) * frames / work.producers());
        for (int n = (int) ((long) producer * frames / work.producers()); n < end; n += CHUNK) {
            send(sender, n, Math.min(end, n + CHUNK));
        }
        if (sending.decrementAndGet() == 0) {
            while (received() < frames) {
                Thread.yield();
            }
            endedNanos = System.nanoTime();
        }
    }

    private void send(Contender.Sender sender, int from, int to) {
        int[] words = work.traffic().words();
        long[] due = schedule;
        long began = beganNanos;
        int keys = work.keys();
        int key = from % keys;
        int size = from % words.length;
        for (int n = from; n < to; n++) {
            if (due.length > 0) {
                awaitTime(began + due[n]);
            }
            sender.send(key, n, Words.of(words[size]));
            key = key + 1 == keys ? 0 : key + 1;
            size = size + 1 == words.length ? 0 : size + 1;
        }
    }

    private static void awaitTime(long nanos) {
        while (System.nanoTime() - nanos < 0) {
            // No pause here: it would add to every latency.
        }
    }

    private long received() {
        long count = 0;
        for (Sink sink : sinks) {
            count += sink.count();
        }
        return count;
    }

    private void checkSum(Setup setup) {
        int[] words = work.traffic().words();
        long expected = 0;
        for (int size = 0; size < Math.min(frames, words.length); size++) {
            long count = (frames - size - 1L) / words.length + 1;
            expected += count * Words.sum(size, words[size]) + count * (count - 1) / 2 * words.length * words[size];
        }
        long sum = sinks.stream().mapToLong(Sink::sum).sum();
        if (sum != expected || received() != frames) {
            throw new IllegalStateException(setup + " read " + received() + " frames with a sum of " + sum + ", not "
                    + frames + " with " + expected);
        }
    }

    private static double idleShare() throws InterruptedException {
        Thread.sleep(50);
        long before = cpuOfOtherThreads();
        long began = System.nanoTime();
        Thread.sleep(300);
        return (double) (cpuOfOtherThreads() - before) / (System.nanoTime() - began);
    }

    private static long cpuOfOtherThreads() {
        var threads = ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getAllThreadIds())
                .filter(id -> id != Thread.currentThread().getId())
                .map(threads::getThreadCpuTime)
                .filter(nanos -> nanos > 0)
                .sum();
    }
}
