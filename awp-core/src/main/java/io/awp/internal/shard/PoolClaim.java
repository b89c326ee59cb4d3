package io.awp.internal.shard;

import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.ring.SoleUser;
import io.awp.internal.routing.InternedKey;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A producer's reusable claim on one shard. A single claim for all shards would have to store a reference with every
 * change of shard, and each such store costs a garbage collector's barrier.
 */
final class PoolClaim extends RingClaim {
    private final PoolProducer producer;
    private final Inlet inlet;
    private final Gate gate;
    private final @Nullable SoleUser soleProducer;
    private final RingChain rings;

    PoolClaim(PoolProducer producer, Inlet inlet) {
        super(inlet.shard().rings().current());
        this.producer = producer;
        this.inlet = inlet;
        this.gate = inlet.shard().gate();
        this.soleProducer = inlet.soleProducer;
        this.rings = inlet.shard().rings();
    }

    /** Reserves a record and opens on it. Returns false if there was no room in time. */
    boolean open(InternedKey key, int length, long timeoutNanos) {
        Inlet inlet = this.inlet;
        int shape = inlet.shape(length);
        long stamp = Inlet.stamp(shape);
        Ring ring = ring();
        long position = Inlet.admit(gate, soleProducer, rings) == ring ? reserve(shape, key.id()) : Ring.FULL;
        if (position < 0) {
            position = inlet.reserveSlowly(key, shape, timeoutNanos, this);
            if (position < 0) {
                return false;
            }
            ring = ring();
        }
        inlet.opened(ring, position, key, shape, stamp);
        begin(position, shape, key.id(), length);
        return true;
    }

    @Override
    protected void publish(ByteBuffer buffer, int offset, long position, long word) {
        producer.claimEnded();
        inlet.publish(buffer, offset, position, word);
    }

    Inlet inlet() {
        return inlet;
    }
}
