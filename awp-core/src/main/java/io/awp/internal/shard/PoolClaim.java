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
sealed class PoolClaim extends RingClaim permits UnitClaim {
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
        super(ring.buffer(), publisher.timestamps);
        this.ring = ring;
        this.producer = producer;
        this.publisher = publisher;
        this.flags = publisher.shard().flags();
        this.mask = ring.capacity() - 1;
        this.maxPayload = publisher.maxPayload;
        this.timedBelow = publisher.timedBelow;
        this.multiProducer = ring.isMultiProducer();
    }

    /** Reserves a record and opens on it, if nothing is in the way, such as another open claim of the producer. */
    final boolean tryOpen(InternedKey key, int payloadLength, int otherOpen) {
        int badLength = (payloadLength | (maxPayload - payloadLength)) >>> 31;
        ShardRing ring = this.ring;
        if ((otherOpen | badLength | (flags.get() & ShardPublisher.IN_THE_WAY)) != 0
                || !(multiProducer || ring.writer.isCurrent())) {
            return false;
        }
        int recordShape = shape(payloadLength);
        long stamp = ShardPublisher.stamp(recordShape);
        long at = ring.reserve(Header.span(recordShape), multiProducer);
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
    final void open(InternedKey key, long at, int recordShape, int payloadLength, long stamp) {
        int offset = Ring.offset(at, mask);
        ShardPublisher.open(buffer, offset, key, 0, recordShape, stamp);
        begin(at, offset, payloadLength);
    }

    @Override
    protected void publish(long word) {
        end(base - Header.PAYLOAD_OFFSET, withTime(position, word), Header.span(word));
    }

    /** Notes the time of a record that is sampled, and returns its word. */
    final long withTime(long at, long word) {
        return RingNotes.isTimed(at, timedBelow) ? ShardPublisher.timed(ring, at, word) : word;
    }

    /** Stores the word that ends the whole reservation, and ends the claim. */
    final void end(int offset, long word, int span) {
        boolean accepted = ShardPublisher.commit(publisher, flags, ring, buffer, offset, position, word, span);
        length = ENDED;
        producer.claimOpen = 0;
        if (!accepted) {
            throw publisher.tooLate();
        }
    }

    @Override
    public final void close() {
        if (length == ENDED) {
            return;
        }
        try {
            abort();
        } catch (StackOverflowError e) {
            synchronized (ring) {
                ring.torn = new @Nullable Object[] {new long[] {position, ShardRing.OPENED}, ring.torn};
            }
            length = ENDED;
            producer.claimOpen = 0;
        }
    }

    final long position() {
        return position;
    }
}
