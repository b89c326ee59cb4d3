package io.awp.internal.conflation;

import static io.awp.internal.conflation.ConflationCell.BUFFERS;
import static io.awp.internal.conflation.ConflationCell.FINISHED;
import static io.awp.internal.conflation.ConflationCell.ONE_REPLACED;
import static io.awp.internal.conflation.ConflationCell.PENDING;
import static io.awp.internal.conflation.ConflationCell.PENDING_SHIFT;
import static io.awp.internal.conflation.ConflationCell.READING;
import static io.awp.internal.conflation.ConflationCell.READING_SHIFT;
import static io.awp.internal.conflation.ConflationCell.SEALED;
import static io.awp.internal.conflation.ConflationCell.TAKEN;
import static io.awp.internal.conflation.ConflationCell.pendingOf;
import static io.awp.internal.conflation.ConflationCell.readingOf;

import io.awp.internal.routing.InternedKey;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A conflated key's newest frame. Writers and the worker pass whole buffers to each other, by CAS on one word, so none waits
 * for another and no frame is torn.
 *
 * <p>A writer takes a free buffer, fills it, and makes it the pending one, which frees the one that was. The worker takes
 * the pending one, and frees it after its call. Each CAS orders the buffer's bytes too. The order of the writers' second
 * CASes is the order of the key's frames, so the worker never gets an older one after a newer. Sealing makes that CAS fail,
 * which is how a retirement or a shutdown knows that it has seen the last frame.
 *
 * <p>The word lies in a {@link ConflationCell}, which another key may have after this one's retirement. The slot is marked as
 * removed before that, and whoever may be late reads the mark after the word.
 */
final class ConflationSlot {
    /** What {@link #publish} returns. */
    enum Outcome {
        BECAME_PENDING,
        REPLACED,
        SEALED
    }

    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    final InternedKey key;

    /** Each element belongs to whoever has that buffer. */
    private final @Nullable ConflationCell[] cells = new ConflationCell[BUFFERS];

    private final ByteBuffer memory;
    private final int home;
    private final int serial;

    /** Its place in the list of all slots. */
    int index;

    private volatile boolean removed;

    ConflationSlot(InternedKey key, int serial, ConflationCell first, long firstSequence) {
        this.key = key;
        this.serial = serial;
        this.memory = first.bytes;
        this.home = first.offset;
        assign(0, first);
        memory.putLong(home + TAKEN, 0).putLong(home + FINISHED, 0);
        WORD.setVolatile(memory, home, firstSequence * ONE_REPLACED);
        memory.putInt(home + ConflationCell.KEY, key.id() + 1);
    }

    /** The cell of a buffer that the caller has, or null if it has none yet. */
    @Nullable
    ConflationCell cell(int buffer) {
        return cells[buffer];
    }

    void assign(int buffer, ConflationCell cell) {
        cell.bytes.putInt(cell.offset + ConflationCell.OWNER, serial);
        // A cell has an index only while its owner is right, so that after a crash no two claim to be one buffer.
        VarHandle.storeStoreFence();
        cell.bytes.putInt(cell.offset + ConflationCell.INDEX, buffer + 1);
        cells[buffer] = cell;
    }

    private static void disown(ConflationCell cell) {
        cell.bytes.putInt(cell.offset + ConflationCell.INDEX, 0);
    }

    // The writers' side.

    /** Returns the index of a free buffer, or -1 once it is sealed. It waits only if over a dozen writers overlap. */
    int acquire() {
        // Unlike a load, this fetches the cache line for writing, so the CAS need not fetch it again.
        for (long seen = (long) WORD.getAndAdd(memory, home, 0L); (seen & SEALED) == 0; seen = word()) {
            int free = Long.numberOfTrailingZeros(~seen);
            if (free >= BUFFERS) {
                Thread.yield();
            } else if (WORD.compareAndSet(memory, home, seen, seen | 1L << free)) {
                if (!removed) {
                    return free;
                }
                release(free);
                break;
            }
        }
        return -1;
    }

    /** Frees a buffer that was not published. */
    void release(int buffer) {
        long unused = (long) WORD.getAndAdd(memory, home, -(1L << buffer));
    }

    Outcome publish(int buffer) {
        while (true) {
            long seen = word();
            if ((seen & SEALED) != 0) {
                return Outcome.SEALED;
            }
            int old = pendingOf(seen);
            long rest = old < 0 ? seen : (seen & ~PENDING & ~(1L << old)) + ONE_REPLACED;
            if (WORD.compareAndSet(memory, home, seen, rest | (buffer + 1L) << PENDING_SHIFT)) {
                return old < 0 ? Outcome.BECAME_PENDING : Outcome.REPLACED;
            }
        }
    }

    /** The id of the next key in the queue, which this one is in at most once. */
    int next() {
        return memory.getInt(home + ConflationCell.NEXT);
    }

    void setNext(int keyId) {
        memory.putInt(home + ConflationCell.NEXT, keyId);
    }

    // The worker's side.

    /**
     * Takes the pending frame, if any, and returns the state before.
     *
     * @param number which of the shard's takes this is
     */
    long take(long number) {
        memory.putLong(home + ConflationCell.TAKE_NUMBER, number);
        while (true) {
            long seen = word();
            long reading = (seen & PENDING) << (READING_SHIFT - PENDING_SHIFT);
            if (reading == 0 || WORD.compareAndSet(memory, home, seen, (seen & ~PENDING) | reading)) {
                return seen;
            }
        }
    }

    void countTaken() {
        WORD.setRelease(memory, home + TAKEN, taken() + 1);
    }

    /** Frees the buffer that was taken. One that is left to its call loses its cell, which is returned. */
    @Nullable
    ConflationCell finish(boolean leftToCall) {
        long seen = word();
        int buffer = readingOf(seen);
        ConflationCell cell = cells[buffer];
        if (leftToCall && cell != null) {
            disown(cell);
            cells[buffer] = null;
        }
        WORD.setRelease(memory, home + FINISHED, finished() + 1);
        long unused = (long) WORD.getAndAdd(memory, home, -((seen & READING) | 1L << buffer));
        return leftToCall ? cell : null;
    }

    /** Whether a cell that it has lost still holds its word, so that no other key may have that cell yet. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content, and this asks for the same slab.
    boolean needs(ConflationCell cell) {
        return cell.bytes == memory && cell.offset == home && (!removed || ConflationCell.isAnyInUse(word()));
    }

    void seal() {
        if ((word() & SEALED) == 0) {
            long unused = (long) WORD.getAndBitwiseOr(memory, home, SEALED);
        }
    }

    /** Ends a sealed slot that has no frame left. */
    void remove() {
        memory.putInt(home + ConflationCell.KEY, 0);
        removed = true;
    }

    /** Passes on the cells of a slot that has been removed. Returns false, and keeps them, while a late writer has one. */
    boolean freeCells(List<ConflationCell> free) {
        if (ConflationCell.isAnyInUse(word())) {
            return false;
        }
        for (ConflationCell cell : cells) {
            if (cell != null) {
                disown(cell);
                free.add(cell);
            }
        }
        return true;
    }

    // Readings.

    private long word() {
        return (long) WORD.getVolatile(memory, home);
    }

    long state() {
        long seen = word();
        return removed ? SEALED : seen;
    }

    long taken() {
        return (long) WORD.getAcquire(memory, home + TAKEN);
    }

    /** Only the worker may ask. */
    long lastTake() {
        return memory.getLong(home + ConflationCell.TAKE_NUMBER);
    }

    long finished() {
        return (long) WORD.getAcquire(memory, home + FINISHED);
    }

    boolean isPending() {
        return (state() & PENDING) != 0;
    }

    /** Counts the frame that is being handled and the one that is pending, so far as there are any. */
    int unfinished() {
        long seen = state();
        return ((seen & READING) != 0 ? 1 : 0) + ((seen & PENDING) != 0 ? 1 : 0);
    }
}
