package io.awp.examples.demo;

import io.awp.WaitStrategy;

/** The value of {@code --wait}. */
enum Wait {
    PARKING,
    YIELDING,
    BUSY_SPIN;

    WaitStrategy strategy() {
        return switch (this) {
            case PARKING -> WaitStrategy.parking();
            case YIELDING -> WaitStrategy.yielding();
            case BUSY_SPIN -> WaitStrategy.busySpin();
        };
    }

    /** Whether an idle thread keeps its CPU busy. */
    boolean spins() {
        return this != PARKING;
    }

    @Override
    public String toString() {
        return PoolOptions.spelling(this);
    }
}
