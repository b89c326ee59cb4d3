package io.awp.internal.metrics;

import io.awp.Latencies;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.WriterReaderPhaser;
import org.jspecify.annotations.Nullable;

/** Times that one thread records, with no lock and no allocation, and any thread reads. */
public final class LatencyLog {
    private Distribution total = Distribution.EMPTY;
    private final WriterReaderPhaser phaser = new WriterReaderPhaser();
    private volatile Histogram active = Distribution.newHistogram();
    private @Nullable Histogram spare;

    void record(long nanos) {
        long phase = phaser.writerCriticalSectionEnter();
        try {
            active.recordValue(Math.max(0, Math.min(nanos, Distribution.MAX_NANOS)));
        } finally {
            phaser.writerCriticalSectionExit(phase);
        }
    }

    public Latencies snapshot() {
        phaser.readerLock();
        try {
            Histogram interval = active;
            active = spare != null ? spare : Distribution.newHistogram();
            // HdrHistogram's own recorders sleep here, and swallow an interrupt. With no sleep, this only yields.
            phaser.flipPhase(0);
            total = total.plus(interval);
            interval.reset();
            spare = interval;
            return total;
        } finally {
            phaser.readerUnlock();
        }
    }
}
