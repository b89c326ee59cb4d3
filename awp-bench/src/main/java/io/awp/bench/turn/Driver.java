package io.awp.bench.turn;

import io.awp.bench.contenders.Contender;
import io.awp.bench.contenders.Setup;
import io.awp.bench.work.LatestFrames;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A contender and its producer threads, started once and then driven for many turns. Every turn is checked. */
public final class Driver implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long MOST_GROWTH_BYTES = 1L << 30;

    private final Workload work;
    private final Setup setup;
    private final long patienceNanos;
    private final double meanBytes;
    private final Sink[] sinks;
    private final @Nullable BookCheck books;
    private final @Nullable LatestFrames latest;
    private final Contender contender;
    private final List<ExecutorService> producers = new ArrayList<>();
    private final List<Feed> feeds = new ArrayList<>();

    public Driver(Workload work, Setup setup) throws InterruptedException {
        this(work, setup, PATIENCE);
    }

    /** A turn fails if its frames have not all arrived within {@code patience} of its end. */
    public Driver(Workload work, Setup setup, Duration patience) throws InterruptedException {
        this.work = work;
        this.setup = setup;
        this.patienceNanos = patience.toNanos();
        this.meanBytes = work.traffic().meanBytes();
        BookCheck books = work.traffic().isOrders() ? new BookCheck(work.traffic()) : null;
        this.books = books;
        LatestFrames latest = work.traffic().isLatestOnly() ? new LatestFrames(work.traffic()) : null;
        this.latest = latest;
        this.sinks = Stream.generate(() -> new Sink(books == null ? null : books.newShard(), latest))
                .limit(setup.workers(work))
                .toArray(Sink[]::new);
        this.contender = setup.start(work, List.of(sinks));
        for (int i = 0; i < work.producers(); i++) {
            int index = i;
            ExecutorService producer = Executors.newSingleThreadExecutor();
            producers.add(producer);
            feeds.add(await(producer.submit(() -> {
                work.pinProducer(index);
                return new Feed(
                        contender.newSender(), work.traffic(), work.traffic().order(index, work.producers()));
            })));
        }
    }

    /** Runs one turn of the workload's own traffic. */
    public Score turn(long nanos) throws InterruptedException {
        return work.traffic().isPaced() ? pace(work.traffic().gapNanos(), nanos) : flood(nanos);
    }

    /** Floods a new contender, if it needs that to reach its steady state. It must come before any other turn. */
    void makeSteady() throws InterruptedException {
        while (sentBytes() < setup.bytesUntilSteady()) {
            flood(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }

    /** Whether the contender's files have grown so far that it should be replaced. */
    boolean isSpent() {
        return setup.grows() && sentBytes() > MOST_GROWTH_BYTES;
    }

    private double sentBytes() {
        return sent() * meanBytes;
    }

    /** All producers start together. The time runs until the last frame has been handled. */
    private Score flood(long nanos) throws InterruptedException {
        long before = sent();
        AtomicInteger starting = new AtomicInteger(feeds.size());
        AtomicInteger sending = new AtomicInteger(feeds.size());
        List<Future<Span>> running = new ArrayList<>();
        for (int i = 0; i < feeds.size(); i++) {
            Feed feed = feeds.get(i);
            running.add(producers.get(i).submit(() -> {
                starting.decrementAndGet();
                while (starting.get() > 0) {
                    Thread.yield();
                }
                long began = System.nanoTime();
                feed.flood(began + nanos);
                if (sending.decrementAndGet() == 0) {
                    drain();
                }
                return new Span(began, System.nanoTime());
            }));
        }
        Span all = await(running.get(0));
        for (Future<Span> span : running) {
            all = all.union(await(span));
        }
        check();
        return new Score((sent() - before) * 1e9 / all.nanos(), null);
    }

    /** The first producer sends alone. The first tenth is not timed, as the JVM has only just been thawed. */
    Score pace(long[] gapNanos, long nanos) throws InterruptedException {
        long before = sent();
        Span span = await(producers.get(0).submit(() -> {
            long began = System.nanoTime();
            for (Sink sink : sinks) {
                sink.startTiming(began + nanos / 10);
            }
            feeds.get(0).pace(gapNanos, began, began + nanos);
            drain();
            return new Span(began, System.nanoTime());
        }));
        check();
        Histogram latencies = Sink.newHistogram();
        for (Sink sink : sinks) {
            sink.stopTiming(latencies);
        }
        return new Score((sent() - before) * 1e9 / span.nanos(), latencies);
    }

    private void drain() {
        long sent = sent();
        long deadline = System.nanoTime() + patienceNanos;
        while (isBehind(sent) && System.nanoTime() - deadline < 0) {
            Thread.yield();
        }
    }

    private boolean isBehind(long sent) {
        return latest == null
                ? received() < sent
                : latest.firstBehind(feeds.get(0).lastStamps()) >= 0;
    }

    private void checkLatest(LatestFrames read) {
        int key = read.firstBehind(feeds.get(0).lastStamps());
        if (key >= 0) {
            throw new IllegalStateException(setup + " did not read the last frame of key " + key);
        }
        if (read.faults() > 0) {
            throw new IllegalStateException(
                    setup + " read " + read.faults() + " frames that were torn, repeated or out of order");
        }
    }

    private void check() {
        if (latest != null) {
            checkLatest(latest);
            return;
        }
        long received = received();
        long checksum = Stream.of(sinks).mapToLong(Sink::checksum).sum();
        long expected = feeds.stream().mapToLong(Feed::checksum).sum();
        if (received != sent() || checksum != expected) {
            throw new IllegalStateException(setup + " read " + received + " frames with a checksum of " + checksum
                    + ", not " + sent() + " with " + expected);
        }
        if (books != null) {
            books.verify(setup, received);
        }
    }

    /** The number of frames that it has sent. No turn may be under way. */
    public long sent() {
        long count = 0;
        for (Feed feed : feeds) {
            count += feed.count();
        }
        return count;
    }

    private long received() {
        long count = 0;
        for (Sink sink : sinks) {
            count += sink.count();
        }
        return count;
    }

    private <T> T await(Future<T> result) throws InterruptedException {
        try {
            return result.get(PATIENCE.toNanos() + patienceNanos, TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IllegalStateException("a producer of " + setup + " failed or is stuck", e);
        }
    }

    @Override
    public void close() {
        contender.close();
        producers.forEach(ExecutorService::shutdown);
    }

    private record Span(long began, long ended) {
        Span union(Span other) {
            return new Span(Math.min(began, other.began), Math.max(ended, other.ended));
        }

        long nanos() {
            return ended - began;
        }
    }
}
