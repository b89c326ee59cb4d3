package io.awp.examples.demo;

import io.awp.ShardMetrics;
import io.awp.ThreadMetrics;
import io.awp.WorkerMetrics;
import java.time.Duration;
import java.util.List;
import org.HdrHistogram.Histogram;

/** What a finished run measured. It is verified if there are no faults. */
record Outcome(
        Ledger sent,
        Histogram lateness,
        List<Worker> workers,
        List<ShardMetrics> shards,
        List<ThreadLoad> threads,
        long moves,
        PoolEvents events,
        long elapsedNanos,
        List<String> faults) {

    double framesPerSecond() {
        return sent.frames() * 1e9 / elapsedNanos;
    }

    /** Returns the part of the run that a busy time makes up. */
    double shareOfRun(Duration busyTime) {
        return Math.min(1, (double) busyTime.toNanos() / elapsedNanos);
    }

    /** One worker's part, with how many frames found its shard's ring full. */
    record Worker(WorkerMetrics metrics, Ledger received, Histogram latency, long foundFull, Duration busyTime) {}

    /** One thread's part, with its busy time since the first frame. */
    record ThreadLoad(ThreadMetrics metrics, Duration busyTime) {}
}
