package io.awp.internal.ring;

import io.awp.Payload;
import io.awp.internal.concurrent.Padded;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A read-only view of one committed record, which is reused record after record. It stays on one {@link Region}, so that
 * even a thread that uses it too late reads nothing outside that.
 */
public non-sealed class PayloadView extends Padded implements Payload {
    private long position;

    /** The payload's {@link Memory} location. */
    private long payload;

    /** The payload's length, or {@link PayloadAccess#ENDED}. It is a long so that it lies before the padding. */
    private long length = PayloadAccess.ENDED;

    // These copy the region's fields, which saves each read a dependent load.
    private final long address;
    private final ByteBuffer buffer;
    private final int mask;
    private final int maxPayload;

    private final Region region;
    private @Nullable ByteBuffer readOnly;
    private @Nullable UnsafeBuffer agronaView;
    private @Nullable Checksum checksum;

    /** The JDK sums between a buffer's position and limit, so this has a buffer of its own. */
    private record Checksum(CRC32C crc, ByteBuffer window) {}

    /** Makes a view that is not open. */
    public PayloadView(Region region) {
        this.region = region;
        this.address = region.address;
        this.buffer = region.buffer;
        this.mask = region.mask;
        this.maxPayload = region.maxPayload;
        this.payload = address + Header.PAYLOAD_OFFSET;
    }

    /** Points the view at a record, until {@link #end}. */
    public final void begin(long recordPosition, long word) {
        position = recordPosition;
        payload = address + ((int) recordPosition & mask) + Header.PAYLOAD_OFFSET;
        // A late write through a raw buffer view can spoil a word, and that must not lead a reader out of the memory.
        length = Math.min(word >>> 32, maxPayload);
    }

    /** Ends the view, and empties its Agrona view. */
    public final void end() {
        length = PayloadAccess.ENDED;
        if (agronaView != null) {
            PayloadAccess.empty(agronaView, readOnly());
        }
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

    /** Does {@link Region#word}, with one dependent load less. */
    public final long wordAt(long recordPosition) {
        return Memory.getLongAcquire(buffer, address + ((int) recordPosition & mask));
    }

    public final Region region() {
        return region;
    }

    public final long position() {
        return position;
    }

    @Override
    public final int length() {
        requireOpen();
        return (int) length;
    }

    private int base() {
        return (int) (payload - address);
    }

    private long header() {
        requireOpen();
        return payload - Header.PAYLOAD_OFFSET;
    }

    private int index(int offset, int size) {
        return base() + checked(offset, size);
    }

    private int checked(int offset, int size) {
        try {
            return PayloadAccess.check((int) length, offset, size);
        } catch (IndexOutOfBoundsException e) {
            throw PayloadAccess.outside(offset, size, length());
        }
    }

    public final int keyId() {
        return Memory.getInt(buffer, header() + Header.KEY_OFFSET);
    }

    public long commitWord() {
        return Memory.getLong(buffer, header());
    }

    public final long submitNanos() {
        long word = commitWord();
        if (!Header.isStamped(word)) {
            throw new IllegalStateException("frames carry no submit time; build the pool with timestamps(true)");
        }
        return buffer.getLong(base() - Header.PAYLOAD_OFFSET + Header.stampOffset(word));
    }

    @Override
    public final int flags() {
        return Memory.getInt(buffer, header() + Header.FLAGS_OFFSET);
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
        return Memory.getInt(buffer, payload + checked(offset, Integer.BYTES));
    }

    @Override
    public final long getLong(int offset) {
        return Memory.getLong(buffer, payload + checked(offset, Long.BYTES));
    }

    @Override
    public final float getFloat(int offset) {
        return Float.intBitsToFloat(getInt(offset));
    }

    @Override
    public final double getDouble(int offset) {
        return Double.longBitsToDouble(getLong(offset));
    }

    @Override
    public final void getBytes(int offset, byte[] target, int targetOffset, int length) {
        if (length < 0) {
            throw PayloadAccess.outside(offset, length, length());
        }
        buffer.get(index(offset, length), target, targetOffset, length);
    }

    /** Copies the payload to where a record's payload begins in a region. */
    final void copyTo(Region target, int index) {
        int bytes = Math.min(length(), target.maxPayload);
        Memory.copy(buffer, payload, target.buffer, target.address + index, bytes);
    }

    /** Copies the payload to an index of a buffer. */
    public final void copyTo(ByteBuffer target, int index) {
        target.put(index, buffer, base(), length());
    }

    @Override
    public final int crc32c() {
        if (checksum == null) {
            checksum = new Checksum(new CRC32C(), buffer.duplicate());
        }
        checksum.crc.reset();
        checksum.crc.update(checksum.window.limit(base() + length()).position(base()));
        return (int) checksum.crc.getValue();
    }

    @Override
    public final byte[] toByteArray() {
        byte[] copy = new byte[length()];
        getBytes(0, copy, 0, copy.length);
        return copy;
    }

    private ByteBuffer readOnly() {
        if (readOnly == null) {
            readOnly = buffer.asReadOnlyBuffer();
        }
        return readOnly;
    }

    @Override
    public final ByteBuffer asByteBuffer() {
        return PayloadAccess.slice(readOnly(), base(), length());
    }

    @Override
    public final DirectBuffer asDirectBuffer() {
        UnsafeBuffer view = PayloadAccess.wrap(agronaView, readOnly(), base(), length());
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
