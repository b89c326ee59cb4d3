package io.awp.internal.ring;

import io.awp.Payload;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/**
 * Direct memory that holds records: a ring, a batch's staging area, a slab of conflated frames or the copy of one frame.
 *
 * <p>A record lies at its position masked, and may run on past the mask into slack. The constructor checks that the largest
 * record fits behind the last offset. So no position and no permitted length, however stale or torn, reaches outside the
 * memory, which is what lets {@link Memory} do without checks of its own.
 */
public final class Region {
    /** Holds one record with no payload, and is never written to. */
    public static final Region EMPTY = forOneRecord(0);

    final ByteBuffer buffer;
    final long address;
    final int mask;
    final int maxPayload;

    /** Wraps a little-endian direct buffer, in which records start below {@code capacity}, a power of two. */
    public Region(ByteBuffer buffer, int capacity, int maxPayload) {
        if (!BitUtil.isPowerOfTwo(capacity) || maxPayload < 0 || (long) capacity + maxPayload > buffer.capacity()) {
            throw new IllegalArgumentException("the buffer has no room for its last record");
        }
        this.buffer = buffer;
        this.address = Memory.address(buffer);
        this.mask = (capacity - 1) & -Header.CELL;
        this.maxPayload = maxPayload;
    }

    /** Allocates a region. */
    public static Region allocate(int capacity, int maxPayload) {
        return new Region(RingMemory.allocateAligned(capacity + maxPayload + Header.CELL), capacity, maxPayload);
    }

    /** Allocates a region whose only record is at position 0. */
    public static Region forOneRecord(int maxPayload) {
        return allocate(Header.CELL, maxPayload);
    }

    /** Returns a region for the one record at an offset of a buffer, whose payload has the given length. */
    public static Region around(ByteBuffer buffer, int offset, int length) {
        ByteBuffer rest = buffer.slice(offset, buffer.capacity() - offset).order(ByteOrder.LITTLE_ENDIAN);
        return new Region(rest, Header.CELL, length);
    }

    public int offset(long position) {
        return (int) position & mask;
    }

    /** Loads a record's commit word with acquire. */
    public long word(long position) {
        return Memory.getLongAcquire(buffer, address + offset(position));
    }

    /** Stores a record's commit word with release. */
    public void publish(long position, long word) {
        Memory.putLongRelease(buffer, address + offset(position), word);
    }

    public int keyId(long position) {
        return Memory.getInt(buffer, address + offset(position) + Header.KEY_OFFSET);
    }

    /** Writes a record's header with plain stores, ahead of its payload. */
    public void putHeader(long position, long word, int keyId, int flags) {
        int offset = offset(position);
        Memory.putLong(buffer, address + offset, word);
        Memory.putLong(buffer, address + offset + Header.KEY_OFFSET, (long) flags << 32 | keyId);
        VarHandle.storeStoreFence();
    }

    /** Writes a record's submit time, if its shape has room for one. */
    public void putStamp(long position, long shape, long nanos) {
        if (Header.isStamped(shape)) {
            buffer.putLong(offset(position) + Header.stampOffset(shape), nanos);
        }
    }

    /**
     * Copies a record's payload in.
     *
     * @param source a {@code byte[]}, {@link ByteBuffer}, {@link Payload} or {@link DirectBuffer}, whose slice the caller
     *     has checked
     */
    public void putPayload(long position, Object source, int offset, int length) {
        int index = offset(position) + Header.PAYLOAD_OFFSET;
        if (source instanceof byte[] array) {
            Memory.putBytes(buffer, address + index, array, offset, Math.min(length, maxPayload));
        } else if (source instanceof PayloadView frame) {
            frame.copyTo(this, index);
        } else {
            putPayloadOfBuffer(index, source, offset, length);
        }
    }

    private void putPayloadOfBuffer(int index, Object source, int offset, int length) {
        if (source instanceof ByteBuffer bytes) {
            buffer.put(index, bytes, offset, length);
        } else {
            ((DirectBuffer) source).getBytes(offset, buffer, index, length);
        }
    }

    /** Copies bytes from an index of this region to an index of another. */
    public void copyTo(int index, Region target, int targetIndex, int length) {
        Objects.checkFromIndexSize(index, length, buffer.capacity());
        Objects.checkFromIndexSize(targetIndex, length, target.buffer.capacity());
        Memory.copy(buffer, address + index, target.buffer, target.address + targetIndex, length);
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    public int maxPayload() {
        return maxPayload;
    }
}
