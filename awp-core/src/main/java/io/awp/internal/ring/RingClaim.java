package io.awp.internal.ring;

import io.awp.Claim;
import java.nio.ByteBuffer;
import org.agrona.MutableDirectBuffer;

/** A reusable claim on one open record. A subclass says what follows the store of its commit word. */
public abstract non-sealed class RingClaim extends Window implements Claim {
    private long position;
    private int shape;

    /** Makes a claim that is not open. */
    protected RingClaim(Ring anyRing) {
        super(anyRing);
    }

    /** Runs once the commit word that ends the record is stored. */
    protected abstract void published(long word);

    /** Opens the claim on a record just reserved. */
    public final void begin(Ring reservedIn, long reservedAt, int reservedShape, int length) {
        position = reservedAt;
        shape = reservedShape;
        open(reservedIn, reservedAt, length);
    }

    public static IllegalStateException stillOpen() {
        return new IllegalStateException("a claim is still open; commit or abort it before claiming again");
    }

    public final long position() {
        return position;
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
        buffer.put(index(offset, length), source, sourceOffset, length);
        return this;
    }

    @Override
    public final Claim flags(int flags) {
        buffer.putInt(headerIndex(Header.FLAGS_OFFSET), flags);
        return this;
    }

    @Override
    public final ByteBuffer asByteBuffer() {
        return slice(buffer);
    }

    @Override
    public final MutableDirectBuffer asDirectBuffer() {
        return agronaView(buffer);
    }

    @Override
    public final void commit() {
        finish(Header.FRAME, length());
    }

    @Override
    public final void commit(int length) {
        int claimed = length();
        if (length < 0 || length > claimed) {
            throw new IllegalArgumentException(
                    "commit length is " + length + ", but must be from 0 to the " + claimed + " bytes claimed");
        }
        finish(Header.FRAME, length);
    }

    @Override
    public final void abort() {
        finish(Header.ABORTED, length());
    }

    @Override
    public final void close() {
        if (isOpen()) {
            abort();
        }
    }

    private void finish(int state, int length) {
        end();
        long word = Header.word(shape, state, length);
        Ring.publish(buffer, base - Header.PAYLOAD_OFFSET, word);
        published(word);
    }

    @Override
    final String endedMessage() {
        return "this claim has ended: it was already committed or aborted";
    }
}
