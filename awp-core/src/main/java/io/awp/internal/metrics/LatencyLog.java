package io.awp.internal.metrics;

import io.awp.Latencies;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jspecify.annotations.Nullable;

/** Times that one thread records, with no lock and no allocation, and any thread reads. */
public final class LatencyLog {
    private final SingleWriterRecorder recorder = Distribution.newRecorder();
    private Distribution total = Distribution.EMPTY;
    private @Nullable Histogram spare;

    void record(long nanos) {
        recorder.recordValue(Math.max(0, Math.min(nanos, Distribution.MAX_NANOS)));
    }

    public synchronized Latencies snapshot() {
        Histogram interval = recorder.getIntervalHistogram(spare);
        spare = interval;
        total = total.plus(interval);
        return total;
    }
}
