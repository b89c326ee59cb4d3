package io.awp.internal.metrics;

import io.awp.ThreadMetrics;
import java.time.Duration;

/** A {@link ThreadMetrics}. */
public record ThreadSnapshot(int index, int workerCount, Duration busyTime, double busyShare)
        implements ThreadMetrics {}
