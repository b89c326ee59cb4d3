package io.awp.internal.ring;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * The last three words of a ring that outlives its process: the shard's sequence at the mark, the mark and the head. Each
 * holds a count in its upper 52 bits, and a check that is never zero in the rest, so one store covers both.
 */
public final class RingFooter {
    // These count from the end of the memory.
    public static final int SEQUENCE = -24;
    public static final int MARK = -16;
    public static final int HEAD = -8;

    private static final int CHECK_BITS = 12;

    private RingFooter() {}

    /** Sets all three to 0. */
    public static void clear(ByteBuffer memory) {
        for (int field = SEQUENCE; field < 0; field += Long.BYTES) {
            put(memory, field, 0);
        }
    }

    /** Stores a field after all earlier writes, and before all later ones. */
    public static void put(ByteBuffer memory, int field, long value) {
        VarHandle.releaseFence();
        memory.putLong(memory.capacity() + field, encode(value / unit(field)));
        VarHandle.storeStoreFence();
    }

    /** Returns -1 if the field fails its check. */
    public static long get(ByteBuffer memory, int field) {
        long stored = memory.getLong(memory.capacity() + field);
        return stored == encode(stored >>> CHECK_BITS) ? (stored >>> CHECK_BITS) * unit(field) : -1;
    }

    private static int unit(int field) {
        return field == SEQUENCE ? 1 : Header.CELL;
    }

    private static long encode(long count) {
        return count << CHECK_BITS | 1 << (CHECK_BITS - 1) | count % 2029;
    }
}
