package io.awp.examples.demo;

import io.awp.Frame;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * How the sender and the workers measure latency. A frame's flags say how long after its scheduled time it was sent,
 * which leaves the payload as it was recorded.
 */
final class Latencies {
    /** The frame flags, never those of a lateness, that keep a frame out of the latencies. */
    static final int UNTIMED_FLAGS = -1;

    private static final long MAX_NANOS = TimeUnit.DAYS.toNanos(1);

    private Latencies() {}

    static Histogram newHistogram() {
        return new Histogram(MAX_NANOS, 2);
    }

    static void record(Histogram histogram, long nanos) {
        histogram.recordValue(Math.max(0, Math.min(nanos, MAX_NANOS)));
    }

    /** The flags are a float, which holds any delay to seven digits. */
    static int flagsForLateness(long nanos) {
        return Float.floatToRawIntBits((float) nanos);
    }

    /** Records the time since a frame's submit plus its lateness, unless it is untimed. */
    static void recordArrival(Histogram histogram, Frame frame, long nowNanos) {
        if (frame.flags() != UNTIMED_FLAGS) {
            record(histogram, nowNanos - frame.submitNanos() + (long) Float.intBitsToFloat(frame.flags()));
        }
    }
}
