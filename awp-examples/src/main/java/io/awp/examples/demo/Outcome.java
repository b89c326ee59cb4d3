package io.awp.examples.demo;

import io.awp.ShardMetrics;
import io.awp.WorkerMetrics;
import java.util.List;
import org.HdrHistogram.Histogram;

/** What a finished run measured. It is verified if there are no faults. */
record Outcome(
        Ledger sent,
        Histogram lateness,
        List<Worker> workers,
        List<ShardMetrics> shards,
        long elapsedNanos,
        List<String> faults) {

    /** One worker's part, with how many frames found its shard's ring full. */
    record Worker(WorkerMetrics metrics, Ledger received, Histogram latency, long foundFull) {}
}
