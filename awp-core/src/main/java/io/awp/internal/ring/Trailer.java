package io.awp.internal.ring;

import java.nio.ByteBuffer;

/**
 * The last 8 bytes of a recording pool's frame, ahead of any submit time: its origin, and a checksum. The sum covers the
 * record's position too, so a reader after a crash notices a frame that is damaged, half copied or left from an earlier lap.
 */
public final class Trailer {
    public static final int BYTES = 8;

    /** The origin of a frame that was submitted. An emit's is its shard plus one, and a native feed's is above those. */
    public static final int OUTSIDE = 0;

    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private Trailer() {}

    private static int offset(long word) {
        return Header.span(word) - BYTES - (Header.isStamped(word) ? Long.BYTES : 0);
    }

    /** Whether a word that cannot be trusted leaves room for a trailer. */
    public static boolean fits(long word) {
        return (long) Header.PAYLOAD_OFFSET + Header.length(word) <= offset(word);
    }

    /** Ends the record at an index of a buffer, whose payload is in place. */
    public static void put(ByteBuffer memory, int index, long position, long word, int origin) {
        memory.putLong(index + offset(word), of(memory, index, position, word, origin));
    }

    public static boolean matches(ByteBuffer memory, int index, long position, long word) {
        return fits(word)
                && memory.getLong(index + offset(word))
                        == of(memory, index, position, word, origin(memory, index, word));
    }

    public static int origin(ByteBuffer memory, int index, long word) {
        return memory.getInt(index + offset(word));
    }

    /** It is not the JDK's CRC, which would need an object for each producer. */
    private static long of(ByteBuffer memory, int index, long position, long word, int origin) {
        long even = mix(position + 1, word & ~(Header.TIMED | Header.DONE));
        long odd = origin;
        int at = index + Header.KEY_OFFSET;
        int end = index + Header.PAYLOAD_OFFSET + Header.length(word);
        for (; at <= end - 2 * Long.BYTES; at += 2 * Long.BYTES) {
            even = mix(even, memory.getLong(at));
            odd = mix(odd, memory.getLong(at + Long.BYTES));
        }
        for (; at < end; at += Long.BYTES) {
            even = mix(even, memory.getLong(at) << (Byte.SIZE * Math.max(0, at + Long.BYTES - end)));
        }
        return ((mix(even, mix(odd, 0)) * MULTIPLIER) & 0xFFFF_FFFF_0000_0000L) | Integer.toUnsignedLong(origin);
    }

    private static long mix(long sum, long next) {
        return Long.rotateLeft((sum ^ next) * MULTIPLIER, 29);
    }
}
