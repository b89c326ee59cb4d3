package io.awp.internal.metrics;

import io.awp.HotKey;
import io.awp.ShardMetrics;
import io.awp.internal.shard.RingChain;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardCounters;
import io.awp.internal.worker.Crew;
import java.time.Duration;
import java.util.List;

/** A {@link ShardMetrics}. */
public record ShardSnapshot(
        int index,
        State state,
        long submitted,
        long depth,
        long depthBytes,
        long maxDepthBytes,
        int ringBytes,
        long fullRejections,
        long producerBlocks,
        Duration blockedTime,
        List<HotKey> hotKeys)
        implements ShardMetrics {

    static ShardSnapshot of(Crew crew) {
        Shard shard = crew.shard();
        RingChain rings = shard.rings();
        ShardCounters counters = shard.counters();
        long submitted = rings.submitted();
        // Read second, so that the depth may be too low by what was finished meanwhile, but never over capacity.
        long depth = Math.max(0, submitted - crew.finished());
        long depthBytes = rings.depthBytes();
        counters.sawDepth(depthBytes);
        return new ShardSnapshot(
                shard.index(),
                shard.state(),
                submitted,
                depth,
                depthBytes,
                counters.maxDepthBytes(),
                rings.current().capacity(),
                counters.fullRejections(),
                counters.blocks(),
                Duration.ofNanos(counters.blockedNanos()),
                KeyShare.hottest(crew));
    }
}
