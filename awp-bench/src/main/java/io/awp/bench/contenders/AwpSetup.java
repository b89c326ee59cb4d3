package io.awp.bench.contenders;

import io.awp.Batch;
import io.awp.Claim;
import io.awp.Frame;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.Router;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import io.awp.bench.work.Labels;
import io.awp.bench.work.LatestFrames;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Traffic;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The pool through its public API. Every setting has its default, but for the mode, what the workload asks for and the
 * tuning. So the supervisor and sampled timing are on.
 */
public record AwpSetup(RingMode mode, Style style, String tuned, Tuning tuning) implements Setup {

    /** How the pool is used. Generated frames are claimed and recorded ones submitted by key, unless it says otherwise. */
    public enum Style {
        PLAIN(""),
        NO_FLAG(", in a JVM without --add-opens"),
        CROWDED(", after other pools, modes and handlers have run in the JVM"),
        BY_LABELS(", submit(feed, symbol, bytes)"),
        BY_KEY(", submit(key, bytes)"),
        PER_KEY(", a handler for each key"),
        PER_FEED(", shards of its own for each feed");

        private final String words;

        Style(String words) {
            this.words = words;
        }
    }

    /** Changes settings, after those of the workload. It travels to the contender's JVM. */
    public interface Tuning extends Serializable {
        void apply(WorkerPool.Builder builder);
    }

    public static AwpSetup of(RingMode mode) {
        return new AwpSetup(mode, Style.PLAIN, "", builder -> {});
    }

    /** Many rings on a spinning thread may be small, as the peers' may. Everywhere else the pool has its default size. */
    public static List<Setup> choices(Workload work, RingMode mode) {
        if (!work.isSpinning() || work.workers() == 1) {
            return List.of(of(mode));
        }
        return ringChoices(work)
                .<Setup>mapToObj(
                        bytes -> of(mode).with("rings of " + (bytes >> 10) + " KiB", pool -> pool.ringBytes(bytes)))
                .toList();
    }

    static IntStream ringChoices(Workload work) {
        int least = 4 * work.traffic().maxBytes();
        boolean oneSize = work.traffic().isPaced() || work.traffic().isOrders();
        return (oneSize ? IntStream.of(128 << 10) : IntStream.of(32 << 10, 128 << 10, 1 << 20))
                .map(bytes -> Math.max(bytes, least))
                .distinct();
    }

    public AwpSetup in(Style other) {
        return new AwpSetup(mode, other, tuned, tuning);
    }

    /** Returns a variant with other settings, which the report describes with {@code words}. */
    public AwpSetup with(String words, Tuning settings) {
        return new AwpSetup(mode, style, ", " + words, settings);
    }

    @Override
    public int workers(Workload work) {
        return work.workers()
                * (style == Style.PER_FEED ? work.traffic().feeds().size() : 1);
    }

    /** AWP never gets the flag that turns off Agrona's bounds checks. */
    @Override
    public List<String> jvmFlags() {
        return style == Style.NO_FLAG ? List.of() : List.of(OPEN_INTERNALS);
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        if (style == Style.CROWDED) {
            Crowd.run();
        }
        return contender(work, builder(work, sinks, sinks).start());
    }

    /**
     * Starts after a warm-up, whose frames go through the same classes of sender and handler as the real ones.
     *
     * @param scratch the sinks of the warm-up's frames
     */
    public Contender startWarm(
            Workload work, List<Sink> sinks, List<Sink> scratch, Duration limit, Consumer<Contender.Sender> traffic) {
        WorkerPool.Builder builder = builder(work, sinks, scratch).warmUp(limit, pool -> {
            KeySender sender =
                    new KeySender(pool, keys(work, pool), work.traffic().words());
            try (Producer producer = sender.producer) {
                traffic.accept(sender);
            }
        });
        return contender(work, builder.start());
    }

    static Key[] keys(Workload work, WorkerPool pool) {
        return work.traffic().keys().stream()
                .map(labels -> pool.key(labels.feed(), labels.symbol()))
                .toArray(Key[]::new);
    }

    Contender contender(Workload work, WorkerPool pool) {
        Key[] keys = keys(work, pool);
        int words = work.traffic().words();
        return new Contender() {
            @Override
            public Sender newSender() {
                return switch (style) {
                    case BY_LABELS -> new LabelSender(pool, work.traffic().keys(), words);
                    case BY_KEY -> new CopyingSender(pool, keys, words);
                    default ->
                        work.traffic().isInBatches()
                                ? new BatchSender(pool, keys, words)
                                : new KeySender(pool, keys, words);
                };
            }

            @Override
            public void close() {
                pool.close();
            }
        };
    }

    WorkerPool.Builder builder(Workload work, List<Sink> sinks, List<Sink> scratch) {
        int words = work.traffic().words();
        WorkerPool.Builder builder = WorkerPool.builder()
                .workers(sinks.size())
                .ringMode(mode)
                .handlerFactory(worker -> {
                    Sink sink = (worker.isWarmUp() ? scratch : sinks).get(worker.index());
                    if (work.traffic().isLatestOnly()) {
                        LatestFrames latest = sink.latest();
                        return frame -> {
                            long stamp = frame.getLong(0);
                            latest.accept(stamp, sum(frame, stamp, Words.of(words)));
                        };
                    }
                    return work.traffic().isRecorded()
                            ? frame -> readMessage(frame, sink)
                            : frame -> read(frame, Words.of(words), sink);
                });
        if (style == Style.PER_KEY) {
            builder.handlerPerKey(context -> {
                Sink sink = (context.worker().isWarmUp() ? scratch : sinks)
                        .get(context.worker().index());
                return work.traffic().isRecorded()
                        ? frame -> readMessage(frame, sink)
                        : frame -> read(frame, Words.of(words), sink);
            });
        }
        if (work.threads() < sinks.size()) {
            builder.threads(work.threads());
        }
        if (style == Style.PER_FEED) {
            builder.router(Router.perFeed(work.traffic().feeds().toArray(String[]::new)));
        }
        if (work.isSpinning()) {
            builder.pinTo(work.threadCpus()).waitStrategy(WaitStrategy.busySpin());
        }
        tuning.apply(builder);
        return builder;
    }

    /** Writes generated frames in place, through claims. */
    private static final class KeySender implements Contender.Sender {
        private final WorkerPool pool;
        private final Producer producer;
        private final Key[] keys;
        private final int size;

        KeySender(WorkerPool pool, Key[] keys, int size) {
            this.pool = pool;
            this.producer = pool.newProducer();
            this.keys = keys;
            this.size = size;
        }

        @Override
        public void send(int key, byte[] message) {
            pool.submit(keys[key], message);
        }

        @Override
        public void send(int key, long n) {
            int words = Words.of(size);
            try (Claim claim = producer.claim(keys[key], words * Long.BYTES)) {
                write(claim, n, words);
                claim.commit();
            }
        }

        @Override
        public void sendUnit(int key, long firstStamp) {
            int words = Words.of(size);
            try (Claim claim = producer.claimUnit(keys[key], Traffic.UNIT_FRAMES, words * Long.BYTES)) {
                write(claim, firstStamp, words);
                for (int i = 1; i < Traffic.UNIT_FRAMES; i++) {
                    claim.next();
                    write(claim, firstStamp + i, words);
                }
                claim.commit();
            }
        }

        private static void write(Claim claim, long n, int words) {
            claim.putLong(0, n);
            if (words >= 4) {
                claim.putLong(8, n + 1);
                claim.putLong(16, n + 2);
                claim.putLong(24, n + 3);
            }
            if (words >= 8) {
                claim.putLong(32, n + 4);
                claim.putLong(40, n + 5);
                claim.putLong(48, n + 6);
                claim.putLong(56, n + 7);
            }
            for (int w = Words.unrolled(words); w < words; w++) {
                claim.putLong(w * Long.BYTES, n + w);
            }
        }
    }

    /** Sends through the producer's batch: generated frames by claims, and recorded ones by submits. */
    private static final class BatchSender implements Contender.Sender {
        private final Producer producer;
        private final Key[] keys;
        private final int size;
        private Batch batch;

        BatchSender(WorkerPool pool, Key[] keys, int size) {
            this.producer = pool.newProducer();
            this.keys = keys;
            this.size = size;
            this.batch = producer.batch();
            batch.close();
        }

        @Override
        public void beginBatch() {
            batch = producer.batch();
        }

        @Override
        public void send(int key, byte[] message) {
            batch.submit(keys[key], message);
        }

        @Override
        public void send(int key, long n) {
            int words = Words.of(size);
            try (Claim claim = batch.claim(keys[key], words * Long.BYTES)) {
                KeySender.write(claim, n, words);
                claim.commit();
            }
        }

        @Override
        public void endBatch() {
            batch.close();
        }
    }

    /** Has the pool copy each frame from an array. */
    private static final class CopyingSender implements Contender.Sender {
        private final WorkerPool pool;
        private final Key[] keys;
        private final byte[] bytes;

        CopyingSender(WorkerPool pool, Key[] keys, int words) {
            this.pool = pool;
            this.keys = keys;
            this.bytes = new byte[words * Long.BYTES];
        }

        @Override
        public void send(int key, byte[] message) {
            pool.submit(keys[key], message);
        }

        @Override
        public void send(int key, long stamp) {
            Words.fill(bytes, stamp);
            send(key, bytes);
        }
    }

    /** Has the pool look up each frame's key. */
    private static final class LabelSender implements Contender.Sender {
        private final WorkerPool pool;
        private final String[] feeds;
        private final String[] symbols;
        private final byte[] bytes;

        LabelSender(WorkerPool pool, List<Labels> keys, int words) {
            this.pool = pool;
            this.feeds = keys.stream().map(Labels::feed).toArray(String[]::new);
            this.symbols = keys.stream().map(Labels::symbol).toArray(String[]::new);
            this.bytes = new byte[words * Long.BYTES];
        }

        @Override
        public void send(int key, byte[] message) {
            pool.submit(feeds[key], symbols[key], message);
        }

        @Override
        public void send(int key, long stamp) {
            Words.fill(bytes, stamp);
            send(key, bytes);
        }
    }

    static void readMessage(Frame frame, Sink sink) {
        int last = frame.length() - Long.BYTES;
        long sum = frame.getLong(last);
        for (int at = 0; at < last; at += Long.BYTES) {
            sum += frame.getLong(at);
        }
        sink.accept(frame.getLong(0), sum);
    }

    static void read(Frame frame, int words, Sink sink) {
        long n = frame.getLong(0);
        sink.accept(n, sum(frame, n, words));
    }

    private static long sum(Frame frame, long firstWord, int words) {
        long sum = firstWord;
        if (words >= 4) {
            sum += frame.getLong(8) + frame.getLong(16) + frame.getLong(24);
        }
        if (words >= 8) {
            sum += frame.getLong(32) + frame.getLong(40) + frame.getLong(48) + frame.getLong(56);
        }
        for (int w = Words.unrolled(words); w < words; w++) {
            sum += frame.getLong(w * Long.BYTES);
        }
        return sum;
    }

    @Override
    public String toString() {
        return mode + style.words + tuned;
    }
}
