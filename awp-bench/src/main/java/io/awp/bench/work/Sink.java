package io.awp.bench.work;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What one worker has read: the number of frames, their checksum and, in an open loop, their latencies. The count is
 * written last, with release, so a thread that has seen the final count may read and reset the rest.
 */
public final class Sink {
    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(long[].class);
    private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int SUM = 16;
    private static final int COUNT = 17;

    /** An array, so that the two counters are far from any other object. */
    private final long[] cells = new long[COUNT + 17];

    private final Histogram latencies = newHistogram();
    private final @Nullable OrderBooks books;
    private final @Nullable LatestFrames latest;
    private boolean timed;
    private long timedFromNanos;

    public Sink() {
        this(null, null);
    }

    /** With books, each frame's stamp is an order for them. */
    public Sink(@Nullable OrderBooks books, @Nullable LatestFrames latest) {
        this.books = books;
        this.latest = latest;
    }

    /** Where the frames of {@linkplain Traffic#latestOnly latest-only} traffic go, in place of {@link #accept}. */
    public LatestFrames latest() {
        return Objects.requireNonNull(latest, "every frame of this traffic counts");
    }

    public static Histogram newHistogram() {
        return new Histogram(MAX_NANOS, 2);
    }

    /** Takes a frame whose first word is {@code stamp}. */
    public void accept(long stamp, long checksum) {
        if (timed) {
            time(stamp);
        }
        if (books != null) {
            books.apply(stamp);
        }
        long[] cells = this.cells;
        cells[SUM] += checksum;
        CELL.setRelease(cells, COUNT, cells[COUNT] + 1);
    }

    private void time(long dueNanos) {
        long nanos = System.nanoTime() - dueNanos;
        if (dueNanos - timedFromNanos >= 0) {
            latencies.recordValue(Math.max(1, Math.min(MAX_NANOS, nanos)));
        }
    }

    /** Times the frames that are due from then on. No frame may be in flight. */
    public void startTiming(long fromNanos) {
        timedFromNanos = fromNanos;
        timed = true;
    }

    /** Adds the latencies to {@code total}, and forgets them. No frame may be in flight. */
    public void stopTiming(Histogram total) {
        timed = false;
        total.add(latencies);
        latencies.reset();
    }

    public long count() {
        return (long) CELL.getAcquire(cells, COUNT);
    }

    public long checksum() {
        return cells[SUM];
    }
}
