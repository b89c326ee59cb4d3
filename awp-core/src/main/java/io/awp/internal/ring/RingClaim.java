package io.awp.internal.ring;

import io.awp.Claim;
import java.nio.ByteBuffer;
import org.agrona.MutableDirectBuffer;

/** A reusable claim on one open record. A subclass says how its commit word is published. */
public abstract non-sealed class RingClaim extends Claim {
    private final Reservation window;

    // A claim follows the last one's fence, and so waits in turn for each load on its way to the tail. Keeping the ring
    // and its tail here saves three.
    private Ring ring;
    private Position tail;

    /** All that changes from claim to claim. The fields are longs, as the JVM would put others after the padding. */
    private static final class Reservation extends Window {
        long position;
        long shape;
        long keyId;

        @SuppressWarnings("unused")
        private long q0, q1, q2, q3, q4, q5, q6, q7;

        Reservation(Ring anyRing) {
            super(anyRing);
        }

        @Override
        String endedMessage() {
            return "this claim has ended: it was already committed or aborted";
        }
    }

    /** Makes a claim that is not open. */
    protected RingClaim(Ring anyRing) {
        window = new Reservation(anyRing);
        ring = anyRing;
        tail = anyRing.tail;
    }

    /** Stores the commit word that ends the record, which starts at an offset of the buffer. */
    protected abstract void publish(ByteBuffer buffer, int offset, long position, long word);

    /** The ring that it reserves and opens in. */
    protected final Ring ring() {
        return ring;
    }

    /** Changes its ring, while it is not open. */
    public final void moveTo(Ring next) {
        if (ring != next) {
            ring = next;
            tail = next.tail;
            window.moveTo(next);
        }
    }

    /** Does {@link Ring#reserve} in this claim's ring. */
    protected final long reserve(int shape, int keyId) {
        return ring.reserve(tail, shape, keyId);
    }

    /** Opens the claim on a record just reserved in its ring. */
    public final void begin(long position, int shape, int keyId, int length) {
        Reservation window = this.window;
        window.position = position;
        window.shape = shape;
        window.keyId = keyId;
        window.open(ring.offset(position), length);
    }

    public final boolean isOpen() {
        return window.isOpen();
    }

    public final int keyId() {
        return (int) window.keyId;
    }

    @Override
    public final int length() {
        return window.length();
    }

    public static IllegalStateException stillOpen() {
        return new IllegalStateException("a claim is still open; commit or abort it before claiming again");
    }

    public final long position() {
        return window.position;
    }

    @Override
    public final Claim putByte(int offset, byte value) {
        window.buffer.put(window.index(offset, Byte.BYTES), value);
        return this;
    }

    @Override
    public final Claim putShort(int offset, short value) {
        window.buffer.putShort(window.index(offset, Short.BYTES), value);
        return this;
    }

    @Override
    public final Claim putInt(int offset, int value) {
        window.buffer.putInt(window.index(offset, Integer.BYTES), value);
        return this;
    }

    @Override
    public final Claim putLong(int offset, long value) {
        window.buffer.putLong(window.index(offset, Long.BYTES), value);
        return this;
    }

    @Override
    public final Claim putFloat(int offset, float value) {
        window.buffer.putFloat(window.index(offset, Float.BYTES), value);
        return this;
    }

    @Override
    public final Claim putDouble(int offset, double value) {
        window.buffer.putDouble(window.index(offset, Double.BYTES), value);
        return this;
    }

    @Override
    public final Claim putBytes(int offset, byte[] source, int sourceOffset, int length) {
        window.buffer.put(window.rangeIndex(offset, length), source, sourceOffset, length);
        return this;
    }

    @Override
    public final Claim flags(int flags) {
        window.buffer.putInt(window.headerIndex(Header.FLAGS_OFFSET), flags);
        return this;
    }

    @Override
    public final ByteBuffer asByteBuffer() {
        return window.slice(window.buffer);
    }

    @Override
    public final MutableDirectBuffer asDirectBuffer() {
        return window.agronaView(window.buffer);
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
        Reservation window = this.window;
        long position = window.position;
        long word = Header.word((int) window.shape, state, length);
        window.end();
        publish(window.buffer, window.base - Header.PAYLOAD_OFFSET, position, word);
    }
}
