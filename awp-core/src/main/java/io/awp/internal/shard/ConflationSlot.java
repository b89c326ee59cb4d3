package io.awp.internal.shard;

import io.awp.internal.concurrent.Handles;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.InternedKey;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A conflated key's newest frame. Writers and the worker pass whole buffers to each other, by CAS on one word, so none waits
 * for another and no frame is torn.
 *
 * <p>A writer takes a free buffer, fills it, and makes it the pending one, which frees the one that was. The worker takes
 * the pending one, and frees it after its call. Each CAS orders the buffer's bytes too. The order of the writers' second
 * CASes is the order of the key's frames, so the worker never gets an older one after a newer. Sealing makes that CAS fail,
 * which is how a retirement or a shutdown knows that it has seen the last frame.
 */
final class ConflationSlot {
    /** Three are enough for one writer. More are made only for writers that overlap. */
    static final int BUFFERS = 16;

    /** What {@link #publish} returns. */
    enum Outcome {
        BECAME_PENDING,
        REPLACED,
        SEALED
    }

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", long.class);

    // A state is a count of replaced frames, two flags, the pending buffer's index plus one, and a mask of buffers in
    // use.
    private static final int PENDING_SHIFT = BUFFERS;
    private static final long PENDING_MASK = 31L << PENDING_SHIFT;
    private static final long READING = 32L << PENDING_SHIFT;
    private static final long SEALED = READING << 1;
    private static final long ONE_REPLACED = SEALED << 1;

    /** Room for one record. */
    record Buffer(Ring slab, int offset) {}

    final InternedKey key;

    /** Each element belongs to whoever has that buffer. */
    final @Nullable Buffer[] buffers = new Buffer[BUFFERS];

    /** The next slot in the queue, which this one is in at most once. */
    @Nullable
    ConflationSlot next;

    /** Its place in the list of all slots. */
    int index;

    /** The frames that the worker has taken, and those that it has finished. Only it writes them. */
    final AtomicLong taken = new AtomicLong();

    final AtomicLong finished = new AtomicLong();

    private volatile long state;

    ConflationSlot(InternedKey key) {
        this.key = key;
    }

    /** Returns the index of a free buffer, or -1 once it is sealed. It waits only if over a dozen writers overlap. */
    int acquire() {
        while (true) {
            long seen = state;
            int free = Long.numberOfTrailingZeros(~seen);
            if ((seen & SEALED) != 0) {
                return -1;
            } else if (free >= BUFFERS) {
                Thread.yield();
            } else if (STATE.compareAndSet(this, seen, seen | 1L << free)) {
                return free;
            }
        }
    }

    /** Frees a buffer that was not published. */
    void release(int buffer) {
        clear(1L << buffer);
    }

    Outcome publish(int buffer) {
        while (true) {
            long seen = state;
            if ((seen & SEALED) != 0) {
                return Outcome.SEALED;
            }
            int old = pendingOf(seen);
            long rest = old < 0 ? seen : (seen & ~PENDING_MASK & ~(1L << old)) + ONE_REPLACED;
            if (STATE.compareAndSet(this, seen, rest | (buffer + 1L) << PENDING_SHIFT)) {
                return old < 0 ? Outcome.BECAME_PENDING : Outcome.REPLACED;
            }
        }
    }

    /** Takes the pending frame, if any. Returns the state before, for {@link #pendingOf} and {@link #replacedOf}. */
    long take() {
        while (true) {
            long seen = state;
            if (pendingOf(seen) < 0 || STATE.compareAndSet(this, seen, (seen & ~PENDING_MASK) | READING)) {
                return seen;
            }
        }
    }

    /** Frees the buffer that was taken. */
    void finish(int buffer) {
        finished.setRelease(finished.getPlain() + 1);
        clear(READING | 1L << buffer);
    }

    private void clear(long bits) {
        long unused = (long) STATE.getAndBitwiseAnd(this, ~bits);
    }

    void seal() {
        if ((state & SEALED) == 0) {
            long unused = (long) STATE.getAndBitwiseOr(this, SEALED);
        }
    }

    long state() {
        return state;
    }

    boolean isPending() {
        return pendingOf(state) >= 0;
    }

    /** Whether it has no frame pending or being handled. */
    boolean isIdle() {
        return (state & (PENDING_MASK | READING)) == 0;
    }

    /** Counts the frame that is being handled and the one that is pending, so far as there are any. */
    int unfinished() {
        long seen = state;
        return ((seen & READING) != 0 ? 1 : 0) + (pendingOf(seen) >= 0 ? 1 : 0);
    }

    static boolean isInUse(long state, int buffer) {
        return (state & 1L << buffer) != 0;
    }

    /** The pending buffer's index, or -1. */
    static int pendingOf(long state) {
        return (int) ((state & PENDING_MASK) >>> PENDING_SHIFT) - 1;
    }

    static long replacedOf(long state) {
        return Long.divideUnsigned(state, ONE_REPLACED);
    }
}
