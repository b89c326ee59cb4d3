package io.awp.internal.metrics;

import io.awp.Key;

/** What one worker has learnt from its timed frames. */
public record Samples(LatencyLog queueDelay, LatencyLog handlerTime, KeyCounts keys, KeyCounts costs) {

    public Samples() {
        this(new LatencyLog(), new LatencyLog(), new KeyCounts(), new KeyCounts());
    }

    public void record(Key key, long delayNanos, long handlerNanos) {
        queueDelay.record(delayNanos);
        handlerTime.record(handlerNanos);
        keys.count(key, 1);
        costs.count(key, Math.max(1, handlerNanos));
    }
}
