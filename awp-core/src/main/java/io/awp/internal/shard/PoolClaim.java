package io.awp.internal.shard;

import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.ring.RingNotes;
import io.awp.internal.routing.InternedKey;
import org.jspecify.annotations.Nullable;

/**
 * A producer's reusable claim on one ring, with all that a frame's way in touches. A single claim for all shards would have
 * to store a reference with every change of shard, and each such store costs a garbage collector's barrier.
 *
 * <p>{@link ShardPublisher} explains the steps, and what happens if the stack overflows.
 */
final class PoolClaim extends RingClaim {
    final ShardRing ring;
    private final PoolProducer producer;
    private final ShardPublisher publisher;
    private final ShardFlags flags;

    // Copies of constants, so that a frame touches fewer cache lines.
    private final int mask;
    private final int maxPayload;
    private final int timedBelow;
    private final boolean multiProducer;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    PoolClaim(PoolProducer producer, ShardPublisher publisher, ShardRing ring) {
        super(ring, publisher.timestamps);
        this.ring = ring;
        this.producer = producer;
        this.publisher = publisher;
        this.flags = publisher.shard().flags();
        this.mask = ring.capacity() - 1;
        this.maxPayload = publisher.maxPayload;
        this.timedBelow = publisher.timedBelow;
        this.multiProducer = ring.isMultiProducer();
    }

    /** Reserves a record and opens on it, if nothing is in the way. */
    boolean tryOpen(InternedKey key, int payloadLength) {
        if (payloadLength < 0 || payloadLength > maxPayload) {
            return false;
        }
        int recordShape = shape(payloadLength);
        long stamp = ShardPublisher.stamp(recordShape);
        ShardRing ring = this.ring;
        long at = ShardPublisher.admits(flags, ring, multiProducer)
                ? ring.reserve(Header.span(recordShape), multiProducer)
                : Ring.FULL;
        if (at < 0) {
            return false;
        }
        try {
            open(key, at, recordShape, payloadLength, stamp);
            return true;
        } catch (Throwable t) {
            try {
                publisher.abort(ring, at, recordShape);
            } catch (StackOverflowError e) {
                synchronized (ring) {
                    ring.torn = new @Nullable Object[] {new long[] {at, payloadLength}, ring.torn};
                }
            }
            throw t;
        }
    }

    /** Opens on a record that was just reserved. If it throws, the caller must abort the record. */
    void open(InternedKey key, long at, int recordShape, int payloadLength, long stamp) {
        int offset = Ring.offset(at, mask);
        ShardPublisher.open(buffer, offset, key, recordShape, stamp);
        begin(at, offset, payloadLength);
    }

    @Override
    protected void publish(long word) {
        long stored = RingNotes.isTimed(position, timedBelow) ? ShardPublisher.timed(ring, position, word) : word;
        boolean accepted =
                ShardPublisher.commit(publisher, flags, ring, buffer, base - Header.PAYLOAD_OFFSET, position, stored);
        length = ENDED;
        producer.claimOpen = 0;
        if (!accepted) {
            throw publisher.tooLate();
        }
    }

    @Override
    public void close() {
        if (length == ENDED) {
            return;
        }
        try {
            abort();
        } catch (StackOverflowError e) {
            synchronized (ring) {
                ring.torn = new @Nullable Object[] {new long[] {position, length}, ring.torn};
            }
            length = ENDED;
            producer.claimOpen = 0;
        }
    }

    long position() {
        return position;
    }

    int span() {
        return Header.span(shape(length));
    }
}
