package io.awp.internal.ring;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.BitUtil;

/** Sizes and allocates a ring's direct memory. The garbage collector frees it, so no access can outlive it. */
public final class RingMemory {
    private static final int PAGE = 4096;
    private static final int MIN_BYTES = 4096;
    private static final int MAX_BYTES = 1 << 30;

    public static final int MAX_PAYLOAD = maxPayload(MAX_BYTES);

    private RingMemory() {}

    /** Checks a requested size, and rounds it up to a power of two. */
    public static int capacity(int ringBytes) {
        if (ringBytes < MIN_BYTES || ringBytes > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "ringBytes is " + ringBytes + ", but must be from " + MIN_BYTES + " to " + MAX_BYTES);
        }
        return BitUtil.findNextPositivePowerOfTwo(ringBytes);
    }

    public static boolean isCapacity(int bytes) {
        return bytes >= MIN_BYTES && bytes <= MAX_BYTES && BitUtil.isPowerOfTwo(bytes);
    }

    public static int maxPayload(int capacity) {
        return capacity / 4;
    }

    /** A ring's capacity and slack for the largest record, in whole pages. No record reaches the last cell. */
    public static int size(int capacity) {
        return BitUtil.align(capacity + maxSpan(capacity), PAGE);
    }

    /** The most that one reservation takes. */
    public static int maxSpan(int capacity) {
        return maxPayload(capacity) + Header.LINE;
    }

    /** The direct memory that one ring takes, with room to align it. */
    public static int footprint(int capacity) {
        return size(capacity) + PAGE;
    }

    /** It may block for half a second, while the JDK tries to free direct memory. */
    public static ByteBuffer allocate(int capacity) {
        try {
            return ByteBuffer.allocateDirect(footprint(capacity))
                    .alignedSlice(PAGE)
                    .order(ByteOrder.LITTLE_ENDIAN);
        } catch (OutOfMemoryError e) {
            throw new IllegalStateException(
                    "cannot allocate " + footprint(capacity) + " bytes of direct memory for a ring of " + capacity
                            + " bytes; lower ringBytes or raise -XX:MaxDirectMemorySize",
                    e);
        }
    }

    /** Allocates memory other than a ring's, aligned to a cache line. */
    public static ByteBuffer allocateAligned(int bytes) {
        try {
            return ByteBuffer.allocateDirect(bytes + 2 * Header.LINE)
                    .alignedSlice(Header.LINE)
                    .order(ByteOrder.LITTLE_ENDIAN);
        } catch (OutOfMemoryError e) {
            throw new IllegalStateException(
                    "cannot allocate " + bytes + " bytes of direct memory; raise -XX:MaxDirectMemorySize", e);
        }
    }

    public static IllegalArgumentException badLength(int length, int maxPayload) {
        return new IllegalArgumentException(
                length < 0
                        ? "payload length is " + length + ", but must be from 0 to " + maxPayload
                        : "payload length is " + length + " bytes, over the limit of " + maxPayload
                                + " (ringBytes / 4); raise ringBytes to at least " + 4L * length);
    }
}
