package io.awp.internal.ring;

import org.agrona.BitUtil;

/**
 * The layout of a record. Records start on 16-byte cells.
 *
 * <pre>
 *  0  long  commit word   bits 0-2 state, 3 done, 4-29 span in bytes, 30 stamped, 31 timed, 32-63 payload length
 *  8  int   key id
 * 12  int   user flags
 * 16        payload
 *     long  submit time, in the span's last 8 bytes, if stamped
 * </pre>
 *
 * <p>The span and the stamped bit are the record's <i>shape</i>. It is fixed at reservation, so an abort or a short commit
 * keeps the whole span.
 */
public final class Header {
    public static final int CELL = 16;

    /** The size of a cache line. */
    public static final int LINE = 64;

    public static final int KEY_OFFSET = 8;
    public static final int FLAGS_OFFSET = 12;
    public static final int PAYLOAD_OFFSET = 16;

    /** The commit word of a cell that no record starts on. */
    public static final long EMPTY = 0;

    public static final int OPEN = 1;
    public static final int ABORTED = 2;
    public static final int FRAME = 3;

    /** A record with no payload, whose task is in the {@link RingNotes}. It spans a whole {@link #LINE}. */
    public static final int TASK = 4;

    /** Says that the time of the record's commit is in the {@link RingNotes}. */
    public static final long TIMED = 1L << 31;

    /** Set by one of several readers when it has finished with the record. */
    public static final int DONE = 8;

    private static final int STATE_MASK = 7;
    private static final int STAMPED = 1 << 30;
    private static final int SPAN_MASK = STAMPED - CELL;

    private Header() {}

    /** Returns the shape of a record with no submit time, which is also its span. */
    public static int shape(int length) {
        return (length + PAYLOAD_OFFSET + CELL - 1) & -CELL;
    }

    /** Returns the shape of a record whose span is a multiple of {@code unit}. */
    public static int shape(int length, boolean stamped, int unit) {
        int span = BitUtil.align(PAYLOAD_OFFSET + length + (stamped ? Long.BYTES : 0), unit);
        return stamped ? span | STAMPED : span;
    }

    public static long word(int shape, int state, int length) {
        return (long) length << 32 | shape | state;
    }

    /** Converts a word of journal format 1, which had the stamped bit at 4 and the span from bit 6. */
    public static long fromFormat1(long word) {
        return (word & ~(LINE - 1L)) | (word & STATE_MASK) | ((word & 16) != 0 ? STAMPED : 0);
    }

    public static int state(long word) {
        return (int) word & STATE_MASK;
    }

    public static boolean isTimed(long word) {
        return (int) word < 0;
    }

    public static boolean isUntimedFrame(long word) {
        return ((int) word & ((int) TIMED | STATE_MASK)) == FRAME;
    }

    public static int span(long word) {
        return (int) word & SPAN_MASK;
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
