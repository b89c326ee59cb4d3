package io.awp.internal.ring;

import io.awp.Payload;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A reusable, read-only view of one committed record. */
public abstract non-sealed class PayloadView extends Window implements Payload {
    private long word;

    /** Makes a view that is not open. */
    protected PayloadView(Ring anyRing) {
        super(anyRing);
    }

    /** Points the view at a record, until {@link #end}. */
    public final void begin(Ring source, long position, long commitWord) {
        word = commitWord;
        moveTo(source);
        open(source.offset(position), Header.length(commitWord));
    }

    protected final int keyId() {
        return buffer.getInt(headerIndex(Header.KEY_OFFSET));
    }

    protected final @Nullable Runnable noteOfTask() {
        int offset = headerIndex(0);
        return Header.state(word) == Header.TASK ? ring.notes().task(offset) : null;
    }

    /** The submit time, which only a stamped record has. */
    public final long stamp() {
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
        buffer.get(rangeIndex(offset, length), target, targetOffset, length);
    }

    @Override
    public final byte[] toByteArray() {
        byte[] copy = new byte[length()];
        getBytes(0, copy, 0, copy.length);
        return copy;
    }

    @Override
    public final ByteBuffer asByteBuffer() {
        return slice(ring.readOnlyBuffer());
    }

    @Override
    public final DirectBuffer asDirectBuffer() {
        return agronaView(ring.readOnlyBuffer());
    }

    @Override
    public String toString() {
        return isOpen() ? "payload of " + length() + " bytes" : "payload (ended)";
    }

    @Override
    final String endedMessage() {
        return "this frame has ended: it is valid only during the call that it was passed to; copy what you keep";
    }
}
