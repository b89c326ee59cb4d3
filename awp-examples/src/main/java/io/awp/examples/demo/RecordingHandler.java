package io.awp.examples.demo;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** One worker's handler: it records each frame's latency and bytes. Read its records after the pool has stopped. */
final class RecordingHandler implements FrameHandler {
    /** The frame flags, never those of a lateness, that keep a frame out of the latencies. */
    static final int WARMUP_FLAGS = -1;

    private static final long MAX_LATENCY_NANOS = TimeUnit.DAYS.toNanos(1);

    private final Ledger ledger = new Ledger();
    private final Map<Key, Tally> tallies = new HashMap<>();
    private final Histogram latency = newHistogram();
    private final int workNanos;
    private byte[] copy = new byte[1024];

    RecordingHandler(int workNanos) {
        this.workNanos = workNanos;
    }

    static Histogram newHistogram() {
        return new Histogram(MAX_LATENCY_NANOS, 2);
    }

    static void record(Histogram histogram, long nanos) {
        histogram.recordValue(Math.max(0, Math.min(nanos, MAX_LATENCY_NANOS)));
    }

    /**
     * Returns the frame flags that say how long after its scheduled time a frame was sent. This leaves the payload as
     * it was recorded; a float holds any delay to seven digits.
     */
    static int flagsForLateness(long nanos) {
        return Float.floatToRawIntBits((float) nanos);
    }

    @Override
    public void onFrame(Frame frame) {
        long now = System.nanoTime();
        if (frame.flags() != WARMUP_FLAGS) {
            record(latency, now - frame.submitNanos() + (long) Float.intBitsToFloat(frame.flags()));
        }

        // The bytes are read last, which gives a ring that frees them too early the most time to show it.
        while (workNanos > 0 && System.nanoTime() - now < workNanos) {
            Thread.onSpinWait();
        }
        int length = frame.length();
        if (length > copy.length) {
            copy = new byte[2 * length];
        }
        frame.getBytes(0, copy, 0, length);
        tallyOf(frame.key()).add(copy, 0, length);
    }

    private Tally tallyOf(Key key) {
        Tally tally = tallies.get(key);
        if (tally == null) {
            tally = ledger.of(new Labels(key.feed(), key.symbol()));
            tallies.put(key, tally);
        }
        return tally;
    }

    Ledger ledger() {
        return ledger;
    }

    Histogram latency() {
        return latency;
    }
}
