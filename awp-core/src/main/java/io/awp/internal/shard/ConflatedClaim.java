package io.awp.internal.shard;

import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A producer's claim on a conflated key. It is written on the side, so it holds nobody up, and copied in by its commit. */
final class ConflatedClaim extends RingClaim {
    private final PoolProducer producer;
    private @Nullable ConflationQueue queue;
    private @Nullable InternedKey key;
    private long stamp;

    ConflatedClaim(PoolProducer producer, int maxPayload) {
        super(ByteBuffer.allocateDirect(Header.PAYLOAD_OFFSET + maxPayload).order(ByteOrder.LITTLE_ENDIAN), false);
        this.producer = producer;
    }

    void open(ConflationQueue target, InternedKey of, int payloadLength) {
        target.requireAdmitted(of, payloadLength);
        queue = target;
        key = of;
        stamp = target.stamp();
        buffer.putInt(Header.FLAGS_OFFSET, 0);
        begin(0, 0, payloadLength);
    }

    @Override
    protected void publish(long word) {
        length = ENDED;
        if (producer.hasAbandoned(this)) {
            // Its frame could replace a newer one from the call's successor.
            if (Header.isAccepted(word)) {
                throw new IllegalStateException("this call was abandoned, so its frame for " + key + " comes too late");
            }
            return;
        }
        producer.claimOpen = 0;
        if (Header.isAccepted(word)) {
            Objects.requireNonNull(queue)
                    .submit(
                            Objects.requireNonNull(key),
                            buffer,
                            Header.PAYLOAD_OFFSET,
                            Header.length(word),
                            buffer.getInt(Header.FLAGS_OFFSET),
                            stamp);
        }
    }

    @Override
    public void close() {
        if (isOpen()) {
            abort();
        }
    }
}
