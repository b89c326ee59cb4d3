package io.awp.bench.work;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What one worker has read: the number of frames, the sum of their words and, in an open loop, their latencies. */
public final class Sink {
    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int SUM = 16;
    private static final int COUNT = 17;

    /** An array, so that the two counters are far from any other object. */
    private final long[] cells = new long[COUNT + 17];

    private final @Nullable Stopwatch stopwatch;

    /** Times frames from when they were due. */
    public static final class Stopwatch {
        private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(10);

        private final Histogram latencies = new Histogram(MAX_NANOS, 3);
        private final long[] schedule;

        /** Set before the first frame is sent. */
        private long startNanos;

        public Stopwatch(long[] schedule) {
            this.schedule = schedule;
        }

        public void start(long nanos) {
            startNanos = nanos;
        }

        /** The first tenth of a turn is left out: its threads and its ring are new. */
        void record(int n) {
            long nanos = System.nanoTime() - startNanos - schedule[n];
            if (n >= schedule.length / 10) {
                latencies.recordValue(Math.min(MAX_NANOS, nanos));
            }
        }

        public Histogram latencies() {
            return latencies;
        }
    }

    public Sink(@Nullable Stopwatch stopwatch) {
        this.stopwatch = stopwatch;
    }

    /** Takes frame {@code n}, whose words add up to {@code sum}. */
    public void accept(long n, long sum) {
        if (stopwatch != null) {
            stopwatch.record((int) n);
        }
        long[] cells = this.cells;
        cells[SUM] += sum;
        CELL.setOpaque(cells, COUNT, cells[COUNT] + 1);
    }

    /** Any thread may ask. */
    public long count() {
        return (long) CELL.getOpaque(cells, COUNT);
    }

    /** The worker must have been joined. */
    public long sum() {
        return cells[SUM];
    }
}
