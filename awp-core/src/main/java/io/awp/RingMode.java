package io.awp;

/**
 * How many threads may write to a ring, and how many may read it. A single end moves with a store, a shared end with a
 * compare-and-set.
 *
 * <p>A single-producer shard belongs to the first thread that writes to it, until that thread closes a {@link Producer}
 * or dies. Any other thread gets an {@link IllegalStateException}. If a handler or an agent writes, the shard belongs
 * to its worker, and follows that through moves and restarts. Taking it over from an abandoned call costs one more
 * ring, until the old one is drained.
 */
public enum RingMode {
    /** One producer, one consumer. */
    SPSC,
    /** Many producers, one consumer. */
    MPSC,
    /** One producer, many consumers. */
    SPMC,
    /** Many producers, many consumers. */
    MPMC;

    /** Returns whether several threads may write to one ring. */
    public boolean isMultiProducer() {
        return this == MPSC || this == MPMC;
    }

    /** Returns whether several threads may read one ring. */
    public boolean isMultiConsumer() {
        return this == SPMC || this == MPMC;
    }
}
