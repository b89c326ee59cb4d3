package io.awp.internal.shard;

import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;

/**
 * A producer's reusable claim on one shard. A single claim for all shards would have to store a reference with every
 * change of shard, and each such store costs a garbage collector's barrier.
 */
class PoolClaim extends RingClaim {
    private final PoolProducer producer;
    private final Inlet inlet;
    private int keyId;

    private PoolClaim(PoolProducer producer, Inlet inlet) {
        super(inlet.ring());
        this.producer = producer;
        this.inlet = inlet;
    }

    static PoolClaim of(PoolProducer producer, Inlet inlet) {
        return new PoolClaim(producer, inlet) {
            @SuppressWarnings("unused")
            private long q0, q1, q2, q3, q4, q5, q6, q7;
        };
    }

    /** Reserves a record and opens on it. Returns false if there was no room in time. */
    final boolean open(InternedKey key, int length, long timeoutNanos) {
        Inlet inlet = this.inlet;
        int shape = inlet.shape(length);
        Ring ring = inlet.ring();
        long position = inlet.tryReserve(ring, key, shape);
        if (position < 0) {
            position = inlet.reserveSlowly(key, shape, timeoutNanos);
            if (position < 0) {
                return false;
            }
            ring = inlet.ringAt(position);
        }
        keyId = key.id();
        begin(ring, position, shape, length);
        return true;
    }

    @Override
    protected final void published(long word) {
        producer.claimEnded();
        inlet.published(position(), word);
    }

    final int keyId() {
        return keyId;
    }

    final Inlet inlet() {
        return inlet;
    }
}
