package io.awp.internal.ring;

import io.awp.Claim;
import java.nio.ByteBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A reusable claim on one open record of one ring. A subclass reserves the record, and publishes it. */
public abstract non-sealed class RingClaim extends PaddedClaim {
    protected static final int ENDED = PayloadAccess.ENDED;

    protected final ByteBuffer buffer;
    private final boolean stamped;
    protected long position;

    /** The payload's offset in the buffer. */
    protected int base;

    /** The bytes claimed, or {@link #ENDED}. */
    protected int length = ENDED;

    private @Nullable UnsafeBuffer agronaView;

    /** Makes a claim that is not open. */
    protected RingClaim(ByteBuffer buffer, boolean stamped) {
        this.buffer = buffer;
        this.stamped = stamped;
    }

    /** Stores the commit word, and ends the claim. */
    protected abstract void publish(long word);

    /** Opens the claim on a record that has just been marked open. */
    protected final void begin(long recordPosition, int offset, int payloadLength) {
        position = recordPosition;
        base = offset + Header.PAYLOAD_OFFSET;
        length = payloadLength;
    }

    /** It is worked out again rather than kept, as a producer's stores queue up behind its cache misses. */
    protected final int shape(int payloadLength) {
        return Header.shape(payloadLength, stamped);
    }

    public final boolean isOpen() {
        return length >= 0;
    }

    public static IllegalStateException stillOpen() {
        return new IllegalStateException("a claim is still open; commit or abort it before claiming again");
    }

    @Override
    public final int length() {
        if (length < 0) {
            throw new IllegalStateException("this claim has ended: it was already committed or aborted");
        }
        return length;
    }

    private int index(int offset, int size) {
        try {
            return PayloadAccess.index(base, length, offset, size);
        } catch (IndexOutOfBoundsException e) {
            throw PayloadAccess.outside(offset, size, length());
        }
    }

    @Override
    public final Claim putByte(int offset, byte value) {
        buffer.put(index(offset, Byte.BYTES), value);
        return this;
    }

    @Override
    public final Claim putShort(int offset, short value) {
        buffer.putShort(index(offset, Short.BYTES), value);
        return this;
    }

    @Override
    public final Claim putInt(int offset, int value) {
        buffer.putInt(index(offset, Integer.BYTES), value);
        return this;
    }

    @Override
    public final Claim putLong(int offset, long value) {
        buffer.putLong(index(offset, Long.BYTES), value);
        return this;
    }

    @Override
    public final Claim putFloat(int offset, float value) {
        buffer.putFloat(index(offset, Float.BYTES), value);
        return this;
    }

    @Override
    public final Claim putDouble(int offset, double value) {
        buffer.putDouble(index(offset, Double.BYTES), value);
        return this;
    }

    @Override
    public final Claim putBytes(int offset, byte[] source, int sourceOffset, int length) {
        if (length < 0) {
            throw PayloadAccess.outside(offset, length, length());
        }
        buffer.put(index(offset, length), source, sourceOffset, length);
        return this;
    }

    @Override
    public final Claim flags(int flags) {
        buffer.putInt(index(0, 0) - Header.PAYLOAD_OFFSET + Header.FLAGS_OFFSET, flags);
        return this;
    }

    @Override
    public final ByteBuffer asByteBuffer() {
        return PayloadAccess.slice(buffer, base, length());
    }

    @Override
    public final MutableDirectBuffer asDirectBuffer() {
        UnsafeBuffer view = PayloadAccess.wrap(agronaView, buffer, base, length());
        if (agronaView == null) {
            agronaView = view;
        }
        return view;
    }

    @Override
    public final Claim next() {
        return next(length());
    }

    @Override
    public Claim next(int length) {
        throw new IllegalStateException("this claim is for one frame; claimUnit gives one for several");
    }

    @Override
    public final void commit() {
        publish(word(Header.FRAME, length()));
    }

    @Override
    public final void commit(int length) {
        publish(endFrame(length));
    }

    @Override
    public final void abort() {
        publish(word(Header.ABORTED, length()));
    }

    /** Checks the length of a frame that has been written, and returns its commit word. */
    protected final long endFrame(int payloadLength) {
        int claimed = length();
        if (payloadLength < 0 || payloadLength > claimed) {
            throw new IllegalArgumentException(
                    "commit length is " + payloadLength + ", but must be from 0 to the " + claimed + " bytes claimed");
        }
        return word(Header.FRAME, payloadLength);
    }

    private long word(int state, int payloadLength) {
        if (agronaView != null) {
            PayloadAccess.empty(agronaView, buffer);
        }
        return Header.word(shape(length), state, payloadLength);
    }
}
