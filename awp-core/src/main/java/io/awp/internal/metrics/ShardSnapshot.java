package io.awp.internal.metrics;

import io.awp.ShardMetrics;
import io.awp.internal.shard.RingChain;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.Crew;

/** A {@link ShardMetrics}. */
public record ShardSnapshot(int index, State state, long submitted, long depth, long depthBytes, int ringBytes)
        implements ShardMetrics {

    static ShardSnapshot of(Crew crew) {
        Shard shard = crew.shard();
        RingChain rings = shard.rings();
        long submitted = rings.submitted();
        // Read second, so that the depth may be too low by what was finished meanwhile, but never over capacity.
        long finished = crew.seats().stream()
                .mapToLong(seat -> seat.processed() + seat.errors())
                .sum();
        return new ShardSnapshot(
                shard.index(),
                shard.state(),
                submitted,
                Math.max(0, submitted - finished),
                rings.depthBytes(),
                rings.current().capacity());
    }
}
