package io.awp.internal.metrics;

import io.awp.HotKey;
import io.awp.ShardMetrics;
import java.time.Duration;
import java.util.List;

/** A {@link ShardMetrics}. */
public record ShardSnapshot(
        int index,
        State state,
        long submitted,
        long conflated,
        long depth,
        long depthBytes,
        long maxDepthBytes,
        int ringBytes,
        long fullRejections,
        long producerBlocks,
        Duration blockedTime,
        List<HotKey> hotKeys,
        List<HotKey> costliestKeys)
        implements ShardMetrics {}
