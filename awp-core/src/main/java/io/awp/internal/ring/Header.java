package io.awp.internal.ring;

/**
 * The layout of a record. Records start on 64-byte cells, so a payload of up to 48 bytes is one cache line.
 *
 * <pre>
 *  0  long  commit word   bits 0-2 state, 3 done, 4 stamped, 5 timed, 6-31 span in bytes, 32-63 payload length
 *  8  int   key id
 * 12  int   user flags
 * 16        payload
 *     long  submit time, in the span's last 8 bytes, if stamped
 * </pre>
 *
 * <p>The span and the stamped bit are the record's <i>shape</i>. It is fixed at reservation: an abort or a short commit
 * keeps the whole span.
 */
public final class Header {
    public static final int CELL = 64;
    public static final int KEY_OFFSET = 8;
    public static final int FLAGS_OFFSET = 12;
    public static final int PAYLOAD_OFFSET = 16;

    /** The commit word of a cell that no record starts on. */
    public static final long EMPTY = 0;

    public static final int OPEN = 1;
    public static final int ABORTED = 2;
    public static final int FRAME = 3;

    /** A record with no payload, whose task is in the {@link RingNotes}. */
    public static final int TASK = 4;

    /** The time of the record's commit is in the {@link RingNotes}. */
    public static final int TIMED = 32;

    /** Set by one of several readers when it has finished with the record. */
    static final int DONE = 8;

    private static final int STATE_MASK = 7;
    private static final int STAMPED = 16;

    private Header() {}

    public static int shape(int length, boolean stamped) {
        return stamped ? align(PAYLOAD_OFFSET + length + Long.BYTES) | STAMPED : align(PAYLOAD_OFFSET + length);
    }

    private static int align(int bytes) {
        return (bytes + CELL - 1) & -CELL;
    }

    public static long word(int shape, int state, int length) {
        return (long) length << 32 | shape | state;
    }

    /** The header's second word. */
    public static long keyAndFlags(int keyId, int flags) {
        return (long) flags << 32 | keyId;
    }

    public static int state(long word) {
        return (int) word & STATE_MASK;
    }

    /** The state and the timed bit: {@link #FRAME} for a frame that needs nothing but its handler. */
    public static int kind(long word) {
        return (int) word & (STATE_MASK | TIMED);
    }

    public static boolean isTimed(long word) {
        return (word & TIMED) != 0;
    }

    public static int span(long word) {
        return (int) word & -CELL;
    }

    public static int length(long word) {
        return (int) (word >>> 32);
    }

    public static boolean isStamped(long word) {
        return (word & STAMPED) != 0;
    }

    public static int stampOffset(long word) {
        return span(word) - Long.BYTES;
    }

    /** Whether a word that cannot be trusted has a length that fits its span. */
    public static boolean holdsItsPayload(long word) {
        return length(word) >= 0
                && (long) PAYLOAD_OFFSET + length(word) + (isStamped(word) ? Long.BYTES : 0) <= span(word);
    }

    /** Whether the producer has finished with the record, by commit or abort. */
    public static boolean isReady(long word) {
        return state(word) >= ABORTED;
    }

    /** Whether the record was committed, and so counts as submitted. */
    public static boolean isAccepted(long word) {
        return state(word) >= FRAME;
    }
}
