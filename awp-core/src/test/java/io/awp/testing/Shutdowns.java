package io.awp.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.FrameHandler;
import io.awp.ShardMetrics;
import io.awp.ShardReport;
import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.List;

/** Pools to shut down uncleanly, and checks on their reports. */
public final class Shutdowns {
    private Shutdowns() {}

    /** Returns a builder for a tiny pool that logs nothing, and takes no stuck call for a stall. */
    public static WorkerPool.Builder quiet(FrameHandler handler) {
        return Pools.tiny(handler)
                .stallThreshold(Duration.ofHours(1))
                .errorHandler((frame, error) -> {})
                .listener(event -> {});
    }

    /** Asserts a report's three outcomes, and that they add up to what was submitted. */
    public static void assertCounts(ShutdownReport report, long processed, long errors, long unprocessed) {
        assertThat(List.of(report.submitted(), report.processed(), report.errors(), report.unprocessed()))
                .as("submitted, processed, errors and unprocessed in the %s", report)
                .containsExactly(processed + errors + unprocessed, processed, errors, unprocessed);
    }

    /** Returns the {@link Payloads} ids of the unprocessed frames, shard by shard. */
    public static List<Long> unprocessedIds(ShutdownReport report) {
        return report.shards().stream()
                .map(ShardReport::unprocessedFrames)
                .flatMap(List::stream)
                .map(Payloads::idOf)
                .toList();
    }

    /** Waits until another thread's shutdown has reached every shard. */
    public static void awaitClosed(WorkerPool pool) {
        Await.until(
                pool + " is closed",
                () -> pool.metrics().shards().stream().allMatch(shard -> shard.state() == ShardMetrics.State.CLOSED));
    }

    /** Waits until the threads that a shutdown left running have ended too. */
    public static void awaitNoThreads(WorkerPool pool) {
        Await.until(
                "the threads of " + pool + " end",
                () -> Pools.threadsOf(pool.name() + "-").isEmpty());
    }
}
