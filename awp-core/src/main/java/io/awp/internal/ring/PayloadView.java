package io.awp.internal.ring;

import io.awp.Payload;
import io.awp.internal.concurrent.Padded;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A read-only view of one committed record, which is reused record after record. */
public abstract non-sealed class PayloadView extends Padded implements Payload {
    Ring ring;
    ByteBuffer buffer;

    /** The payload's offset in the buffer. */
    private int base;

    private int length = PayloadAccess.ENDED;
    private @Nullable UnsafeBuffer agronaView;
    private @Nullable Checksum checksum;

    /** Makes a view that is not open. */
    protected PayloadView(Ring ring) {
        this.ring = ring;
        this.buffer = ring.buffer();
    }

    /** Points the view at the record at an offset of its ring, until {@link #end}. */
    public final void begin(int offset, long word) {
        base = offset + Header.PAYLOAD_OFFSET;
        length = Header.length(word);
    }

    /** Changes its ring, while it is not open. */
    protected final void pointAt(Ring other) {
        // Storing a reference costs a garbage collector's barrier.
        if (ring != other) {
            ring = other;
            buffer = other.buffer();
        }
    }

    public final Ring ring() {
        return ring;
    }

    /** Ends the view, and empties its Agrona view. */
    public final void end() {
        length = PayloadAccess.ENDED;
        if (agronaView != null) {
            PayloadAccess.empty(agronaView, ring.readOnlyBuffer());
        }
    }

    final void forgetViews() {
        agronaView = null;
        checksum = null;
    }

    public final boolean isOpen() {
        return length >= 0;
    }

    protected final void requireOpen() {
        if (length < 0) {
            throw new IllegalStateException(
                    "this frame has ended: it is valid only during the call that it was passed to; copy what you keep");
        }
    }

    @Override
    public final int length() {
        requireOpen();
        return length;
    }

    private int headerIndex(int headerOffset) {
        requireOpen();
        return base - Header.PAYLOAD_OFFSET + headerOffset;
    }

    private int index(int offset, int size) {
        try {
            return PayloadAccess.index(base, length, offset, size);
        } catch (IndexOutOfBoundsException e) {
            throw PayloadAccess.outside(offset, size, length());
        }
    }

    public final int recordOffset() {
        return headerIndex(0);
    }

    public final int keyId() {
        return buffer.getInt(headerIndex(Header.KEY_OFFSET));
    }

    public final long commitWord() {
        return buffer.getLong(headerIndex(0));
    }

    /** The record's task, if it stands for one. */
    public Optional<Runnable> task() {
        return Header.state(commitWord()) == Header.TASK
                ? Optional.of(ring.notes().task(headerIndex(0)))
                : Optional.empty();
    }

    public final long submitNanos() {
        long word = commitWord();
        if (!Header.isStamped(word)) {
            throw new IllegalStateException("frames carry no submit time; build the pool with timestamps(true)");
        }
        return buffer.getLong(headerIndex(Header.stampOffset(word)));
    }

    @Override
    public final int flags() {
        return buffer.getInt(headerIndex(Header.FLAGS_OFFSET));
    }

    @Override
    public final byte getByte(int offset) {
        return buffer.get(index(offset, Byte.BYTES));
    }

    @Override
    public final short getShort(int offset) {
        return buffer.getShort(index(offset, Short.BYTES));
    }

    @Override
    public final int getInt(int offset) {
        return buffer.getInt(index(offset, Integer.BYTES));
    }

    @Override
    public final long getLong(int offset) {
        return buffer.getLong(index(offset, Long.BYTES));
    }

    @Override
    public final float getFloat(int offset) {
        return buffer.getFloat(index(offset, Float.BYTES));
    }

    @Override
    public final double getDouble(int offset) {
        return buffer.getDouble(index(offset, Double.BYTES));
    }

    @Override
    public final void getBytes(int offset, byte[] target, int targetOffset, int length) {
        if (length < 0) {
            throw PayloadAccess.outside(offset, length, length());
        }
        buffer.get(index(offset, length), target, targetOffset, length);
    }

    /** Copies the payload to an index of a buffer. */
    public final void copyTo(ByteBuffer target, int index) {
        target.put(index, buffer, base, length());
    }

    @Override
    public final int crc32c() {
        if (checksum == null) {
            checksum = new Checksum();
        }
        return checksum.of(ring, base, length());
    }

    @Override
    public final byte[] toByteArray() {
        byte[] copy = new byte[length()];
        getBytes(0, copy, 0, copy.length);
        return copy;
    }

    @Override
    public final ByteBuffer asByteBuffer() {
        return PayloadAccess.slice(ring.readOnlyBuffer(), base, length());
    }

    @Override
    public final DirectBuffer asDirectBuffer() {
        UnsafeBuffer view = PayloadAccess.wrap(agronaView, ring.readOnlyBuffer(), base, length());
        if (agronaView == null) {
            agronaView = view;
        }
        return view;
    }

    @Override
    public String toString() {
        return isOpen() ? "payload of " + length + " bytes" : "payload (ended)";
    }
}
