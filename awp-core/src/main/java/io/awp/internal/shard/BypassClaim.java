package io.awp.internal.shard;

import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A claim on a key whose frames bypass the ring. It is written on the side, so it holds nobody up, and copied in by its commit. */
final class BypassClaim extends RingClaim {
    private final Lease lease;
    private @Nullable InternedKey key;
    private long stamp;

    BypassClaim(Lease lease, int maxPayload) {
        super(Region.forOneRecord(maxPayload));
        this.lease = lease;
    }

    /** The caller has checked the length. */
    void open(InternedKey of, int payloadLength) {
        Publication publication = lease.shards[of.shard()].publication();
        key = of;
        stamp = publication.stamp();
        region.putHeader(0, Header.EMPTY, of.id(), 0);
        begin(0, Header.shape(payloadLength, publication.isStamping(), Header.CELL), payloadLength);
    }

    /** Fills the claim from a source that {@link Region#putPayload} takes. */
    void copyIn(Object source, int offset) {
        region.putPayload(0, source, offset, length());
    }

    @Override
    protected void publish(long word) {
        length = ENDED;
        if (lease.isBatching()) {
            lease.batch().claimEnded();
        } else {
            lease.setBusy(false);
        }
        if (!Header.isAccepted(word)) {
            return;
        }
        InternedKey of = Objects.requireNonNull(key);
        if (lease.isLost()) {
            // Its frame could replace a newer one from the call's successor.
            throw new IllegalStateException("this call was abandoned, so its frame for " + of + " comes too late");
        }
        ByteBuffer bytes = region.buffer();
        int flags = bytes.getInt(Header.FLAGS_OFFSET);
        try {
            lease.shards[of.shard()]
                    .publication()
                    .bypass(of, bytes, Header.PAYLOAD_OFFSET, Header.length(word), flags, stamp);
        } catch (RejectedException | RetiredKeyException e) {
            if (!lease.isBatching()) {
                throw e;
            }
            region.putStamp(0, word, stamp);
            lease.batch().refuse(region, 0, word, of, e);
        }
    }
}
