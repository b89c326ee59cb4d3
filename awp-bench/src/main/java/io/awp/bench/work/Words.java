package io.awp.bench.work;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Payloads as 8-byte words. Word {@code w} of a generated frame is its stamp plus {@code w}. The stamp is the frame's
 * number or a packed order in a closed loop, and the time at which it was due in an open one.
 */
public final class Words {
    /** Names the JVM's one payload size, if it has only one. */
    public static final String PROPERTY = "awp.bench.words";

    /** A constant, so that each contender is compiled as if it had been written for this size. */
    private static final int FIXED = Integer.getInteger(PROPERTY, 0);

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Words() {}

    /** Returns its argument, as a constant if it is always the same. */
    public static int of(int words) {
        return FIXED > 0 ? FIXED : words;
    }

    /** How many words are written and read one by one, as the fields of a message are. A loop does the rest. */
    public static int unrolled(int words) {
        return words >= 8 ? 8 : words >= 4 ? 4 : 1;
    }

    /** The checksum of a generated frame. */
    public static long sum(long stamp, int words) {
        return words * stamp + words * (words - 1L) / 2;
    }

    /** The checksum of a recorded message. Its last word overlaps the one before it, so that every byte is read. */
    public static long sum(byte[] message, int length) {
        int last = length - Long.BYTES;
        long sum = get(message, last);
        for (int at = 0; at < last; at += Long.BYTES) {
            sum += get(message, at);
        }
        return sum;
    }

    /** Makes the whole array a generated frame. */
    public static void fill(byte[] bytes, long stamp) {
        for (int w = 0; w < of(bytes.length / Long.BYTES); w++) {
            put(bytes, w * Long.BYTES, stamp + w);
        }
    }

    public static long get(byte[] bytes, int offset) {
        return (long) WORD.get(bytes, offset);
    }

    public static void put(byte[] bytes, int offset, long word) {
        WORD.set(bytes, offset, word);
    }
}
