package io.awp.internal.ring;

import io.awp.Claim;
import io.awp.FrameRing;
import io.awp.internal.concurrent.SingleOwner;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes to a {@link StandaloneRing}. */
public final class StandaloneWriter implements FrameRing.Writer {
    private final Ring ring;
    private final @Nullable SingleOwner owner;
    private final WriterClaim claim;
    private boolean closed;

    private static final class WriterClaim extends RingClaim {
        @SuppressWarnings("unused")
        private long q0, q1, q2, q3, q4, q5, q6, q7;

        WriterClaim(Ring ring) {
            super(ring.region());
        }

        @Override
        protected void publish(long word) {
            region.publish(position, word);
            length = ENDED;
        }
    }

    StandaloneWriter(Ring ring, @Nullable SingleOwner owner) {
        this.ring = ring;
        this.owner = owner;
        this.claim = new WriterClaim(ring);
    }

    @Override
    public boolean trySubmit(byte[] source, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, source.length);
        int shape = shape(length);
        long position = reserve(shape);
        if (position < 0) {
            return false;
        }
        ring.region().putPayload(position, source, offset, length);
        ring.publish(position, Header.word(shape, Header.FRAME, length));
        return true;
    }

    @Override
    public @Nullable Claim tryClaim(int length) {
        if (claim.isOpen()) {
            throw RingClaim.stillOpen();
        }
        int shape = shape(length);
        long position = reserve(shape);
        if (position < 0) {
            return null;
        }
        claim.begin(position, shape, length);
        return claim;
    }

    private int shape(int length) {
        int maxPayload = RingMemory.maxPayload(ring.capacity());
        if (length < 0 || length > maxPayload) {
            throw RingMemory.badLength(length, maxPayload);
        }
        return Header.shape(length);
    }

    private long reserve(int shape) {
        if (closed) {
            throw new IllegalStateException("this writer is closed");
        }
        if (owner != null) {
            owner.require();
        }
        long position = ring.reserve(shape, ring.isMultiProducer());
        if (position >= 0) {
            ring.region().putHeader(position, Header.word(shape, Header.OPEN, 0), 0, 0);
        }
        return position;
    }

    @Override
    public void close() {
        claim.close();
        if (!closed && owner != null) {
            owner.giveUp();
        }
        closed = true;
    }
}
