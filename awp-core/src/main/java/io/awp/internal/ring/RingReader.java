package io.awp.internal.ring;

import java.lang.invoke.VarHandle;

/**
 * One consumer's place in a ring: {@link #peek}, {@link #take}, use the record, {@link #finish}, and now and then
 * {@link #release}. One thread at a time may use it.
 *
 * <p>A lone reader keeps its position to itself. Several readers share the ring's cursor:
 *
 * <ul>
 *   <li>They take a record by CAS. Until that is won, the word they peeked may be anything, as the record may have been
 *       read, reclaimed and overwritten meanwhile. They never look a full lap past the head, where last lap's word is.
 *   <li>They finish in any order, so each marks its record done. One at a time reclaims the done prefix, and looks
 *       again after letting go: a reader that found it busy relies on that.
 * </ul>
 */
public class RingReader extends Padded {
    private static final int MAX_UNRELEASED_BYTES = 16 * 1024;

    private final boolean shared;
    private final int releaseBytes;
    private Ring ring;

    /** The record that is peeked or held. */
    private long position;

    /** The number of frames in this ring before that record. */
    private long frames;

    /** The held record's commit word, or empty. */
    private long held;

    private int unreleased;

    /** Several readers: the cursor as last peeked. */
    private long peekedCursor;

    /** A lone reader: one lap past the head, or where it ended. */
    private long limit;

    /** A lone reader: a record here was abandoned, so the head stays where it is for good. */
    private boolean headPinned;

    private RingReader(Ring ring) {
        this.shared = ring.isMultiConsumer();
        this.releaseBytes = Math.min(MAX_UNRELEASED_BYTES, ring.capacity() / 64);
        this.ring = ring;
        moveTo(ring);
    }

    public static RingReader of(Ring ring) {
        return new RingReader(ring) {
            @SuppressWarnings("unused")
            private long q0, q1, q2, q3, q4, q5, q6, q7;
        };
    }

    /** Goes on in another ring, which no lone reader has read before. */
    public final void moveTo(Ring next) {
        ring = next;
        position = next.start();
        limit = position + next.capacity();
        frames = 0;
        unreleased = 0;
        headPinned = false;
    }

    /** Returns the next record's commit word, which may not be {@linkplain Header#isReady ready}. */
    public final long peek() {
        if (shared) {
            return peekShared();
        }
        return position < limit ? ring.word(position) : Header.EMPTY;
    }

    private long peekShared() {
        Ring ring = this.ring;
        while (true) {
            long cursor = ring.cursor.get();
            long next = ring.positionOf(cursor);
            boolean readable = (cursor & Ring.STOP_BIT) == 0 && next < ring.head() + ring.capacity();
            long word = readable ? ring.word(next) : Header.EMPTY;
            frames = ring.framesOf(cursor);
            if (ring.cursor.get() == cursor) {
                peekedCursor = cursor;
                position = next;
                return word;
            }
        }
    }

    /** Takes the ready record just peeked. Returns false if another reader was first. */
    public final boolean take(long word) {
        if (shared) {
            long next = Ring.bookmark(position + Header.span(word), Header.isAccepted(word) ? frames + 1 : frames);
            if (!ring.cursor.compareAndSet(peekedCursor, next)) {
                return false;
            }
        }
        held = word;
        return true;
    }

    /** Lets go of the held record. Returns whether enough has piled up to {@link #release} it. */
    public final boolean finish() {
        long word = held;
        if (shared) {
            ring.publish(position, word | Header.DONE);
        }
        stepOver(word);
        unreleased += Header.span(word);
        return unreleased >= releaseBytes;
    }

    /** Steps over the held record, if any, and leaves it and all that follows it unreclaimed for good. */
    public final void abandon() {
        if (isHolding()) {
            stepOver(held);
        }
        headPinned = true;
        publishCursor();
    }

    private void stepOver(long word) {
        held = Header.EMPTY;
        position += Header.span(word);
        if (Header.isAccepted(word)) {
            frames++;
        }
    }

    /** Gives finished records' space back to the producers. */
    public final void release() {
        unreleased = 0;
        if (shared) {
            releaseShared();
            return;
        }
        publishCursor();
        if (!headPinned) {
            ring.reclaim(position, frames);
            limit = position + ring.capacity();
        }
    }

    private void publishCursor() {
        if (!shared) {
            ring.cursor.setRelease(Ring.bookmark(position, frames));
        }
    }

    private void releaseShared() {
        Ring ring = this.ring;
        do {
            // Orders this reader's done marks, or its letting go, before its look at the head.
            VarHandle.fullFence();
        } while (isDone(ring.word(ring.head())) && tryReclaim(ring));
    }

    private static boolean tryReclaim(Ring ring) {
        if (!ring.reclaiming.compareAndSet(0, 1)) {
            return false;
        }
        long end = ring.head();
        long lap = end + ring.capacity();
        long count = ring.framesOf(ring.mark());
        for (long word = ring.word(end); end < lap && isDone(word); word = ring.word(end)) {
            end += Header.span(word);
            count += Header.isAccepted(word) ? 1 : 0;
        }
        ring.reclaim(end, count);
        ring.reclaiming.set(0);
        return true;
    }

    private static boolean isDone(long word) {
        return (word & Header.DONE) != 0;
    }

    /** Stops all readers at the position just peeked. Returns false if another has taken a record since. */
    public final boolean end() {
        limit = position;
        return !shared || ring.cursor.compareAndSet(peekedCursor, peekedCursor | Ring.STOP_BIT);
    }

    public final Ring ring() {
        return ring;
    }

    public final long position() {
        return position;
    }

    public final long frames() {
        return frames;
    }

    public final long held() {
        return held;
    }

    public final boolean isHolding() {
        return held != Header.EMPTY;
    }
}
