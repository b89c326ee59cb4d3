package io.awp.bench.contenders;

import io.awp.Claim;
import io.awp.Frame;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.Timing;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import io.awp.bench.work.Sink;
import io.awp.bench.work.Words;
import io.awp.bench.work.Workload;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The pool through its public API, with every setting at its default but the mode, the waiting and the pinning. */
public record AwpSetup(RingMode mode, int workersPerShard, Style style) implements Setup {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** How frames are sent. */
    public enum Style {
        CLAIMS("claims"),
        CROWDED("claims, after other pools, modes and handlers have run in the JVM"),
        UNTIMED("claims, timing off"),
        ALL_TIMED("claims, every frame timed"),
        SUBMIT("submit(feed, symbol, bytes)");

        private final String words;

        Style(String words) {
            this.words = words;
        }
    }

    public static AwpSetup claims(RingMode mode) {
        return new AwpSetup(mode, 1, Style.CLAIMS);
    }

    @Override
    public void prepareJvm() {
        if (style == Style.CROWDED) {
            Crowd.run();
        }
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        WorkerPool.Builder builder = WorkerPool.builder()
                .workers(work.workers())
                .workersPerShard(workersPerShard)
                .ringMode(mode)
                .handlerFactory(worker -> {
                    Sink sink = sinks.get(worker.index());
                    return frame -> read(frame, sink);
                });
        if (style == Style.UNTIMED || style == Style.ALL_TIMED) {
            builder.timing(style == Style.UNTIMED ? Timing.OFF : Timing.EVERY_FRAME);
        }
        if (work.isSpinning()) {
            builder.pinTo(work.workerCpus()).waitStrategy(WaitStrategy.busySpin());
        }
        WorkerPool pool = builder.start();
        String[] symbols =
                IntStream.range(0, work.keys()).mapToObj(Workload::symbol).toArray(String[]::new);
        Key[] keys = Arrays.stream(symbols)
                .map(symbol -> pool.key(Workload.FEED, symbol))
                .toArray(Key[]::new);
        return new Contender() {
            @Override
            public Sender newSender() {
                return style == Style.SUBMIT
                        ? submitting(pool, symbols, work.traffic().maxWords())
                        : claiming(pool.newProducer(), keys);
            }

            @Override
            public void close() {
                pool.close();
            }
        };
    }

    private static Contender.Sender claiming(Producer producer, Key[] keys) {
        return (key, n, size) -> {
            int words = Words.of(size);
            try (Claim claim = producer.claim(keys[key], words * Long.BYTES)) {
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
                claim.commit();
            }
        };
    }

    /** It takes frames of one size. */
    private static Contender.Sender submitting(WorkerPool pool, String[] symbols, int fixedWords) {
        byte[] bytes = new byte[fixedWords * Long.BYTES];
        return (key, n, size) -> {
            for (int w = 0; w < Words.of(size); w++) {
                WORD.set(bytes, w * Long.BYTES, n + w);
            }
            pool.submit(Workload.FEED, symbols[key], bytes);
        };
    }

    private static void read(Frame frame, Sink sink) {
        int words = Words.of(frame.length() / Long.BYTES);
        long n = frame.getLong(0);
        long sum = n;
        if (words >= 4) {
            sum += frame.getLong(8) + frame.getLong(16) + frame.getLong(24);
        }
        if (words >= 8) {
            sum += frame.getLong(32) + frame.getLong(40) + frame.getLong(48) + frame.getLong(56);
        }
        for (int w = Words.unrolled(words); w < words; w++) {
            sum += frame.getLong(w * Long.BYTES);
        }
        sink.accept(n, sum);
    }

    @Override
    public String toString() {
        return mode + (workersPerShard > 1 ? " with " + workersPerShard + " workers on a ring, " : ", ") + style.words;
    }
}
