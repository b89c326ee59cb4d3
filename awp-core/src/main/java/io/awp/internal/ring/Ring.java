package io.awp.internal.ring;

import io.awp.RingMode;
import io.awp.Timing;
import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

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
 *   <li><b>Read.</b> The reader uses the record in place.
 *   <li><b>Reclaim.</b> Only afterwards is the whole record zeroed, since any of its cells may start a record on the
 *       next lap, and old payload would pass for a commit word. Then the head is stored with release. Producers load it
 *       with acquire; otherwise their writes could land under a reader, or before the zeroes.
 * </ol>
 *
 * <p>The cursor, and the mark that announces a reclaim to the {@link Census}, are <i>bookmarks</i>: the low bits of a
 * position and of the number of frames before it, in one word, so that one load or CAS covers both.
 */
public class Ring extends Padded {
    /** What {@link #reserve} returns when there is no room. */
    public static final long FULL = -1;

    /** What {@link #reserve} returns after {@link #sealTail}. */
    public static final long SEALED = -2;

    /** The spare bit of the cursor, which stops all readers. */
    static final long STOP_BIT = 1;

    /** Puts a sealed tail beyond any limit, so that a reservation need not look for it. */
    private static final long SEAL_BIT = 1L << 62;

    private static final byte[] ZEROES = new byte[16 * 1024];
    private static final VarHandle TAIL = Handles.field(MethodHandles.lookup(), "tail", long.class);
    private static final VarHandle FREE_UNTIL = Handles.field(MethodHandles.lookup(), "freeUntil", long.class);
    private static final VarHandle HEAD = Handles.field(MethodHandles.lookup(), "head", long.class);
    private static final VarHandle MARK = Handles.field(MethodHandles.lookup(), "mark", long.class);
    private static final VarHandle RECLAIMED = Handles.field(MethodHandles.lookup(), "reclaimedFrames", long.class);
    private static final VarHandle CURSOR = Handles.field(MethodHandles.lookup(), "cursor", long.class);

    // HotSpot keeps longs in this order and puts narrower fields after them. So the producers' words, the readers'
    // words and the constants each have cache lines of their own.
    private volatile long tail;

    /** A recent head plus the capacity, which spares producers the readers' cache line. */
    private volatile long freeUntil;

    @SuppressWarnings("unused")
    private long a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14;

    private volatile long head;
    private volatile long mark;

    /** The full count of the frames below the mark, from which a bookmark's count is widened. */
    private volatile long reclaimedFrames;

    private volatile long cursor;

    @SuppressWarnings("unused")
    private long b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12, b13, b14;

    private final long start;
    private final Region region;
    private final int capacity;
    private final boolean multiProducer;
    private final @Nullable SharedCursor sharedCursor;
    private final RingNotes notes;
    private final Census census;

    /** Whether the mark and the head are also kept in a {@link RingFooter}, for whoever reads that after a crash. */
    private boolean mirrored;

    /**
     * Makes a ring.
     *
     * @param memory from {@link RingMemory}, and all zeroes
     * @param start the position of the first record, a multiple of the cell size
     */
    @SuppressWarnings("this-escape") // The shared cursor only keeps the reference.
    public Ring(RingMode mode, ByteBuffer memory, int capacity, long start, Timing timing) {
        this.notes = new RingNotes(capacity, timing);
        this.region = new Region(memory, capacity, RingMemory.maxPayload(capacity));
        this.capacity = capacity;
        this.census = new Census(this);
        this.multiProducer = mode.isMultiProducer();
        this.start = start;
        this.tail = start;
        this.freeUntil = start + capacity;
        this.head = start;
        this.mark = bookmark(start, 0);
        this.cursor = bookmark(start, 0);
        this.sharedCursor = mode.isMultiConsumer() ? new SharedCursor(this) : null;
    }

    /** Has the ring keep its positions in its memory too. It comes before any other use. */
    protected final void mirrorPositions() {
        mirrored = true;
        RingFooter.put(region.buffer, RingFooter.HEAD, start);
    }

    /** Takes over the finished records that an earlier process has left up to a position. It comes before any other use. */
    protected final void inheritUntil(long position) {
        tail = position;
    }

    /** The number of the shard's frames in earlier rings. */
    protected long firstSequence() {
        return 0;
    }

    /**
     * Moves the tail. Returns the record's position, where the caller must write an open header; or FULL, or SEALED.
     *
     * @param shared whether the ring has several producers, which the caller knows without reading another cache line
     */
    public final long reserve(int span, boolean shared) {
        while (true) {
            long position = tail;
            long next = position + span;
            if (next > freeUntil && next > refreshFreeUntil(next)) {
                return (position & SEAL_BIT) != 0 ? SEALED : FULL;
            }
            if (!shared) {
                TAIL.setRelease(this, next);
                return position;
            }
            if (TAIL.compareAndSet(this, position, next)) {
                return position;
            }
        }
    }

    /** The release passes the head's acquire on to other producers. A late writer can only lower the limit. */
    private long refreshFreeUntil(long wanted) {
        long released = head;
        long fresh = released + capacity;
        if (capacity > Census.STEP_BYTES && wanted <= fresh) {
            fresh = Math.min(fresh, wanted + Census.STEP_BYTES);
            if (wanted - released > Census.STEP_BYTES) {
                long unused = census.countFrames(tail());
            }
        }
        FREE_UNTIL.setRelease(this, fresh);
        return fresh;
    }

    /** Stores a record's commit word. */
    public final void publish(long position, long word) {
        region.publish(position, word);
    }

    /** Loads the commit word at a position. It means something only below {@code head + capacity}. */
    public final long word(long position) {
        return region.word(position);
    }

    /** Frees all records below {@code position}, which hold {@code frames} frames in all. One thread at a time. */
    final void reclaim(long position, long frames) {
        MARK.setRelease(this, bookmark(position, frames));
        RECLAIMED.setRelease(this, frames);
        ByteBuffer buffer = region.buffer;
        if (mirrored) {
            RingFooter.put(buffer, RingFooter.SEQUENCE, firstSequence() + frames);
            RingFooter.put(buffer, RingFooter.MARK, position);
        }
        VarHandle.storeStoreFence();
        for (long from = head; from < position; ) {
            int offset = region.offset(from);
            int bytes = (int) Math.min(position - from, Math.min(capacity - offset, ZEROES.length));
            Memory.putBytes(buffer, region.address + offset, ZEROES, 0, bytes);
            from += bytes;
        }
        if (mirrored) {
            RingFooter.put(buffer, RingFooter.HEAD, position);
        }
        HEAD.setRelease(this, position);
    }

    /** Makes every later reservation fail. Only for several producers: a single one's store would erase the bit. */
    protected final void sealTail() {
        long unused = (long) TAIL.getAndBitwiseOr(this, SEAL_BIT);
    }

    public final boolean hasRoom(int span) {
        return tail() + span <= head + capacity();
    }

    public final long tail() {
        return tail & ~SEAL_BIT;
    }

    public final long head() {
        return head;
    }

    /** The position up to which records have been taken. A single reader publishes it after each turn. */
    public final long cursor() {
        return positionOf(cursor);
    }

    /** The number of frames below {@link #cursor()}. */
    public final long framesTaken() {
        return framesOf(cursor);
    }

    /** The space in use at a recent moment. */
    public final long depthBytes() {
        long end = tail();
        return Math.max(0, end - head);
    }

    final long cursorBookmark() {
        return cursor;
    }

    final void setCursor(long position, long frames) {
        CURSOR.setRelease(this, bookmark(position, frames));
    }

    final boolean compareAndSetCursor(long expected, long bookmark) {
        return CURSOR.compareAndSet(this, expected, bookmark);
    }

    final long markBookmark() {
        return mark;
    }

    static long bookmark(long position, long frames) {
        return frames << 32 | ((position >>> 3) & 0xFFFF_FFFFL);
    }

    /** Widens a bookmark's position, which is always within a lap of the head. */
    final long positionOf(long bookmark) {
        long near = head;
        return near + ((long) ((int) (bookmark & ~STOP_BIT) - (int) (near >>> 3)) << 3);
    }

    final long framesOf(long bookmark) {
        long near = reclaimedFrames;
        return near + ((int) (bookmark >>> 32) - (int) near);
    }

    public final Region region() {
        return region;
    }

    public final Census census() {
        return census;
    }

    /** Whether a frame that is committed at a position does not count. */
    protected boolean isRefused(long position) {
        return false;
    }

    public final RingNotes notes() {
        return notes;
    }

    public final int capacity() {
        return capacity;
    }

    public final long start() {
        return start;
    }

    public final boolean isMultiProducer() {
        return multiProducer;
    }

    /** Null if the ring has a single reader. */
    final @Nullable SharedCursor sharedCursor() {
        return sharedCursor;
    }
}
