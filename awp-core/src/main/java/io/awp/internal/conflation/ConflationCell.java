package io.awp.internal.conflation;

import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import java.nio.ByteBuffer;
import org.agrona.BitUtil;

/**
 * The layout of a piece of direct memory with room for one conflated frame. A key has several, and the first also holds the
 * words of its {@link ConflationSlot}, so that a submit to an idle key finds all that it writes side by side. A recording keeps
 * cells in files, and has all that it needs there to tell which frames were pending.
 *
 * <pre>
 *  0  long  state: a mask of buffers in use, the pending one, the one being read, a seal, and a count of replaced frames
 *  8  long  the frames that the worker has taken
 * 16  long  those that it has finished
 * 24  long  which of the shard's takes the last one was
 * 32  int   the id of the next key in the shard's queue
 * 36  int   the serial number of the slot that has this cell
 * 40  int   the cell's index among that slot's buffers plus one, or 0 if it has none
 * 44  int   the key's id plus one if this cell holds a live slot's words, or else 0
 * 48        a record, with its {@link Header}
 * </pre>
 */
public final class ConflationCell {
    public static final int STATE = 0;
    public static final int TAKEN = 8;
    public static final int FINISHED = 16;
    public static final int TAKE_NUMBER = 24;
    static final int NEXT = 32;
    public static final int OWNER = 36;
    public static final int INDEX = 40;
    public static final int KEY = 44;
    public static final int RECORD = 48;

    /** Three are enough for one writer. More are made only for writers that overlap. */
    static final int BUFFERS = 15;

    // A state holds each of its two indexes plus one, so that 0 means none.
    static final int PENDING_SHIFT = BUFFERS;
    static final int READING_SHIFT = PENDING_SHIFT + 4;
    static final long PENDING = 15L << PENDING_SHIFT;
    static final long READING = 15L << READING_SHIFT;
    static final long SEALED = 16L << READING_SHIFT;
    static final long ONE_REPLACED = SEALED << 1;

    final Region slab;

    /** Counts the shard's slabs from 0. */
    final int slabNumber;

    final ByteBuffer bytes;
    final int offset;

    ConflationCell(Region slab, int slabNumber, int offset) {
        this.slab = slab;
        this.slabNumber = slabNumber;
        this.bytes = slab.buffer();
        this.offset = offset;
    }

    public static int size(int maxPayload, boolean stamped) {
        return BitUtil.align(RECORD + Header.span(Header.shape(maxPayload, stamped, Header.CELL)), Header.LINE);
    }

    /** The pending buffer's index, or -1. */
    public static int pendingOf(long state) {
        return (int) ((state & PENDING) >>> PENDING_SHIFT) - 1;
    }

    /** The index of the buffer that the worker has taken, or -1. */
    public static int readingOf(long state) {
        return (int) ((state & READING) >>> READING_SHIFT) - 1;
    }

    public static long replacedOf(long state) {
        return Long.divideUnsigned(state, ONE_REPLACED);
    }

    static boolean isAnyInUse(long state) {
        return (state & ((1L << BUFFERS) - 1)) != 0;
    }
}
