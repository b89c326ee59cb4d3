package io.awp.internal.ring;

import io.awp.RingMode;
import io.awp.Timing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A bounded ring of variable-length records in direct memory.
 *
 * <p>Positions count bytes and only grow: {@code head <= cursor <= tail <= head + capacity}. A record that passes the
 * end of the ring runs on into slack, so it is always contiguous. Each record goes through four steps:
 *
 * <ol>
 *   <li><b>Reserve.</b> A producer moves the tail, by CAS or (if it is the only one) by a store, and marks the record
 *       open before it writes any payload. So a scan can always step over an unfinished record.
 *   <li><b>Commit.</b> It stores the commit word with release; a {@link RingReader} loads it with acquire. Without that
 *       pair, a reader could see the word before the payload.
 *   <li><b>Read.</b> The reader passes the cursor over the record, and uses it in place.
 *   <li><b>Reclaim.</b> Only afterwards is the first word of <i>every</i> cell zeroed, since any cell may start a record
 *       on the next lap, and old payload would pass for a commit word. Then the head is published. Producers load it
 *       with acquire; otherwise their writes could land under a reader, or before the zeroes.
 * </ol>
 *
 * <p>The cursor, and the mark that announces a reclaim to {@link RingScan}, are <i>bookmarks</i>: the low bits of a
 * position and of the number of frames before it, in one word, so that one load or CAS covers both.
 */
public final class Ring {
    /** What {@link #reserve} returns when there is no room. */
    public static final long FULL = -1;

    /** What {@link #reserve} returns after {@link #seal}. */
    public static final long SEALED = -2;

    /** The spare bit of the cursor, set by {@link RingReader#end}. */
    static final long STOP_BIT = 1;

    /** Puts a sealed tail beyond any limit, so that a reservation need not look for it. */
    private static final long SEAL_BIT = 1L << 62;

    /** How much {@link #warmUp} fetches at a time. */
    public static final int WARM_BYTES = 2048;

    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final ByteBuffer buffer;
    private final ByteBuffer readOnly;
    private final int capacity;
    private final int mask;
    private final boolean multiProducer;
    private final boolean multiConsumer;
    private final long start;
    private final RingNotes notes;

    /** Its companion is the producers' cached limit: a recent head plus the capacity. */
    final Position tail;

    private final Position head;

    /** Its companion is the full count of reclaimed frames, from which a bookmark's count is widened. */
    private final Position mark;

    final Position cursor;

    /** 1 while one of several readers reclaims. */
    final Position reclaiming = new Position(0, 0);

    /** Makes a ring whose first record will be at {@code start}, a multiple of the cell size. */
    public Ring(RingMode mode, int capacity, long start, Timing timing) {
        this.notes = new RingNotes(capacity, timing);
        this.buffer = RingMemory.allocate(capacity);
        this.readOnly = buffer.asReadOnlyBuffer();
        this.capacity = capacity;
        this.mask = capacity - 1;
        this.multiProducer = mode.isMultiProducer();
        this.multiConsumer = mode.isMultiConsumer();
        this.start = start;
        this.tail = new Position(start, start + capacity);
        this.head = new Position(start, 0);
        this.mark = new Position(bookmark(start, 0), 0);
        this.cursor = new Position(bookmark(start, 0), 0);
    }

    /** Reserves and opens a record, with no flags set. Returns its position, {@link #FULL} or {@link #SEALED}. */
    public long reserve(int shape, int keyId) {
        return reserve(tail, shape, keyId);
    }

    /** The same, for a caller that has this ring's tail at hand. */
    long reserve(Position tail, int shape, int keyId) {
        int span = Header.span(shape);
        long position;
        while (true) {
            position = tail.get();
            long next = position + span;
            if (next > tail.companion() && next > refreshLimit()) {
                return (position & SEAL_BIT) != 0 ? SEALED : FULL;
            }
            if (!multiProducer) {
                tail.setRelease(next);
                break;
            }
            if (tail.compareAndSet(position, next)) {
                break;
            }
        }
        int offset = offset(position);
        // A plain store will do: an open word vouches for no other data, and only its low half changes.
        buffer.putLong(offset, Header.word(shape, Header.OPEN, 0)).putLong(offset + Header.KEY_OFFSET, keyId);
        VarHandle.storeStoreFence();
        return position;
    }

    /** The release passes the head's acquire on to other producers. A late writer can only lower the limit. */
    private long refreshLimit() {
        long limit = head.get() + capacity;
        tail.setCompanionRelease(limit);
        return limit;
    }

    /**
     * Fetches the free block after the one at {@code position} into the caller's cache. The fence after a commit waits
     * for the record's cache lines, and hardware prefetchers lose track of a thread that writes to many rings in turn.
     */
    public void warmUp(long position) {
        long from = (position & -WARM_BYTES) + WARM_BYTES;
        if (from + WARM_BYTES <= tail.companion()) {
            ByteBuffer buffer = this.buffer;
            int offset = offset(from);
            long seen = 0;
            for (int cell = 0; cell < WARM_BYTES; cell += Header.CELL) {
                seen |= buffer.getLong(offset + cell);
            }
            tail.consume(seen);
        }
    }

    /** Stores a record's commit word. */
    public void publish(long position, long word) {
        publish(buffer, offset(position), word);
    }

    public static void publish(ByteBuffer buffer, int offset, long word) {
        WORD.setRelease(buffer, offset, word);
    }

    /** Loads the commit word at a position. It means something only below {@code head + capacity}. */
    public long word(long position) {
        return (long) WORD.getAcquire(buffer, offset(position));
    }

    /** A hint, as the position may be stale: whether a record there is reserved and not yet committed. */
    public boolean isOpenAt(long position) {
        return Header.state(word(position)) == Header.OPEN;
    }

    /** Frees all records below {@code position}, which hold {@code frames} frames in all. One thread at a time. */
    void reclaim(long position, long frames) {
        mark.setRelease(bookmark(position, frames));
        mark.setCompanionRelease(frames);
        VarHandle.storeStoreFence();
        int from = offset(head.get());
        long to = from + position - head.get();
        zero(from, (int) Math.min(to, capacity));
        zero(0, (int) (to - capacity));
        // Volatile, not just release: the caller goes on to look for producers that have parked on the old head.
        head.set(position);
    }

    private void zero(int from, int to) {
        ByteBuffer buffer = this.buffer;
        for (int cell = from; cell < to; cell += Header.CELL) {
            buffer.putLong(cell, Header.EMPTY);
        }
    }

    /** Makes every later reservation fail. Only for several producers: a lone one's store would erase the bit. */
    public void seal() {
        tail.setBits(SEAL_BIT);
    }

    public boolean isSealed() {
        return (tail.get() & SEAL_BIT) != 0;
    }

    public boolean hasRoom(int shape) {
        return tail() + Header.span(shape) <= head() + capacity;
    }

    public long tail() {
        return tail.get() & ~SEAL_BIT;
    }

    public long head() {
        return head.get();
    }

    /** The position up to which records have been taken. A lone reader publishes it only now and then. */
    public long cursor() {
        return positionOf(cursor.get());
    }

    /** The number of frames below {@link #cursor()}. */
    public long framesTaken() {
        return framesOf(cursor.get());
    }

    /** The space in use at a recent moment. */
    public long depthBytes() {
        long end = tail();
        return Math.max(0, end - head());
    }

    long mark() {
        return mark.get();
    }

    static long bookmark(long position, long frames) {
        return frames << 32 | ((position >>> 5) & 0xFFFF_FFFFL);
    }

    /** Widens a bookmark's position, which is always within a lap of the head. */
    long positionOf(long bookmark) {
        long near = head();
        return near + ((long) ((int) (bookmark & ~STOP_BIT) - (int) (near >>> 5)) << 5);
    }

    long framesOf(long bookmark) {
        long near = mark.companion();
        return near + ((int) (bookmark >>> 32) - (int) near);
    }

    public int offset(long position) {
        return RingMemory.nonNegative((int) position & mask);
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    ByteBuffer readOnlyBuffer() {
        return readOnly;
    }

    public RingNotes notes() {
        return notes;
    }

    public int capacity() {
        return capacity;
    }

    public long start() {
        return start;
    }

    boolean isMultiConsumer() {
        return multiConsumer;
    }
}
