package io.awp.internal.supervision;

import java.util.ArrayDeque;

/** Allows so many restarts in any window of time. */
final class RestartBudget {
    private final ArrayDeque<Long> spentAt = new ArrayDeque<>();
    private final int restarts;
    private final long windowNanos;

    RestartBudget(int restarts, long windowNanos) {
        this.restarts = restarts;
        this.windowNanos = windowNanos;
    }

    boolean isSpent() {
        long now = System.nanoTime();
        while (!spentAt.isEmpty() && now - spentAt.element() >= windowNanos) {
            spentAt.remove();
        }
        return spentAt.size() >= restarts;
    }

    void refill() {
        spentAt.clear();
    }

    void spend() {
        spentAt.add(System.nanoTime());
    }
}
