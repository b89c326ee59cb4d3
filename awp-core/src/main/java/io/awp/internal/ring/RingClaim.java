package io.awp.internal.ring;

import io.awp.Claim;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A reusable claim on one open record of one {@link Region}. A subclass reserves the record, and publishes it. Like a
 * {@link PayloadView} it stays on its region, so that no misuse writes outside that.
 */
public abstract non-sealed class RingClaim extends PaddedClaim {
    protected static final int ENDED = PayloadAccess.ENDED;

    protected long position;
    /** The payload's {@link Memory} location. */
    private long payload;

    protected int shape;

    /** The bytes claimed, which are at most the region's largest payload; or {@link #ENDED}. */
    protected int length = ENDED;

    // These copy the region's fields, which saves each write a dependent load.
    private final long address;
    private final int mask;
    private final ByteBuffer buffer;

    protected final Region region;
    private @Nullable UnsafeBuffer agronaView;

    /** Makes a claim that is not open. */
    protected RingClaim(Region region) {
        this.region = region;
        this.address = region.address;
        this.mask = region.mask;
        this.buffer = region.buffer;
        this.payload = address + Header.PAYLOAD_OFFSET;
    }

    /** Stores the commit word, and ends the claim. */
    protected abstract void publish(long word);

    /** Opens the claim on a record whose header has just been written. */
    public final void begin(long recordPosition, int recordShape, int payloadLength) {
        position = recordPosition;
        payload = address + ((int) recordPosition & mask) + Header.PAYLOAD_OFFSET;
        shape = recordShape;
        length = payloadLength;
    }

    /** Stores the record's commit word with release. */
    protected final void storeWord(long word) {
        Memory.putLongRelease(buffer, payload - Header.PAYLOAD_OFFSET, word);
    }

    private int base() {
        return (int) (payload - address);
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
        return base() + checked(offset, size);
    }

    private int checked(int offset, int size) {
        try {
            return PayloadAccess.check(length, offset, size);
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
        Memory.putInt(buffer, payload + checked(offset, Integer.BYTES), value);
        return this;
    }

    @Override
    public final Claim putLong(int offset, long value) {
        Memory.putLong(buffer, payload + checked(offset, Long.BYTES), value);
        return this;
    }

    @Override
    public final Claim putFloat(int offset, float value) {
        return putInt(offset, Float.floatToRawIntBits(value));
    }

    @Override
    public final Claim putDouble(int offset, double value) {
        return putLong(offset, Double.doubleToRawLongBits(value));
    }

    @Override
    public final Claim putBytes(int offset, byte[] source, int sourceOffset, int length) {
        if (length < 0) {
            throw PayloadAccess.outside(offset, length, length());
        }
        Memory.putBytes(
                buffer,
                payload + checked(offset, length),
                source,
                Objects.checkFromIndexSize(sourceOffset, length, source.length),
                length);
        return this;
    }

    @Override
    public final Claim flags(int flags) {
        Memory.putInt(buffer, payload + checked(0, 0) - Header.PAYLOAD_OFFSET + Header.FLAGS_OFFSET, flags);
        return this;
    }

    @Override
    public final ByteBuffer asByteBuffer() {
        return PayloadAccess.slice(buffer, base(), length());
    }

    @Override
    public final MutableDirectBuffer asDirectBuffer() {
        UnsafeBuffer view = PayloadAccess.wrap(agronaView, buffer, base(), length());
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

    @Override
    public final void close() {
        if (length >= 0) {
            abort();
        }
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
        return Header.word(shape, state, payloadLength);
    }
}
