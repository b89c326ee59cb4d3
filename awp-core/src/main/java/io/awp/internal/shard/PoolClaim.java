package io.awp.internal.shard;

import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;

/**
 * A producer's reusable claim on one ring. A single claim for all shards would have to store a reference with every change
 * of shard, and each such store costs a garbage collector's barrier.
 */
sealed class PoolClaim extends RingClaim permits UnitClaim {
    final ShardRing ring;
    final Publication publication;
    private final Lease lease;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    PoolClaim(Lease lease, Publication publication, ShardRing ring) {
        super(ring.region());
        this.ring = ring;
        this.lease = lease;
        this.publication = publication;
    }

    /** Reserves a record and opens on it, unless anything is unusual. */
    final boolean tryOpen(InternedKey key, int payloadLength) {
        long at = publication.tryOpen(ring, key, payloadLength, 0);
        if (at >= 0) {
            begin(at, Header.shape(payloadLength), payloadLength);
        }
        return at >= 0;
    }

    @Override
    protected void publish(long word) {
        end(publication.sample(ring, position, word), shape);
    }

    /** Ends the claim, and stores the word that ends its whole reservation. */
    final void end(long word, int reservedShape) {
        try {
            storeWord(word);
            length = ENDED;
            lease.setBusy(false);
            publication.committed(ring, position, word, reservedShape);
        } catch (StackOverflowError e) {
            lease.shards[ring.shard].fault = e;
            throw e;
        }
    }

    /** Where its reservation begins. */
    long start() {
        return position;
    }
}
