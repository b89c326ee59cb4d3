package io.awp.internal.ring;

import io.awp.Claim;
import io.awp.FrameRing;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes to a {@link StandaloneRing}. */
public final class StandaloneWriter implements FrameRing.Writer {
    private final Ring ring;
    private final @Nullable SoleUser soleUser;
    private final RingClaim claim;
    private boolean closed;

    StandaloneWriter(Ring ring, @Nullable SoleUser soleUser) {
        this.ring = ring;
        this.soleUser = soleUser;
        this.claim = new RingClaim(ring) {
            @Override
            protected void publish(ByteBuffer buffer, int offset, long position, long word) {
                Ring.publish(buffer, offset, word);
            }
        };
    }

    @Override
    public boolean trySubmit(byte[] source, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, source.length);
        int shape = shape(length);
        long position = reserve(shape);
        if (position < 0) {
            return false;
        }
        int at = ring.offset(position);
        ring.buffer().put(at + Header.PAYLOAD_OFFSET, source, offset, length);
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
        claim.begin(position, shape, 0, length);
        return claim;
    }

    private int shape(int length) {
        int maxPayload = RingMemory.maxPayload(ring.capacity());
        if (length < 0 || length > maxPayload) {
            throw RingMemory.badLength(length, maxPayload);
        }
        return Header.shape(length, false);
    }

    private long reserve(int shape) {
        if (closed) {
            throw new IllegalStateException("this writer is closed");
        }
        if (soleUser != null) {
            soleUser.require();
        }
        return ring.reserve(shape, 0);
    }

    @Override
    public void close() {
        claim.close();
        if (!closed && soleUser != null) {
            soleUser.giveUp();
        }
        closed = true;
    }
}
