package io.awp.internal.ring;

import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * How several readers share a ring.
 *
 * <ul>
 *   <li>They take a record by a CAS on the cursor. Until that is won, the word they peeked may be anything, as the record
 *       may have been read, reclaimed and overwritten meanwhile. They never look a full lap past the head, where last
 *       lap's word is.
 *   <li>They finish in any order, so each marks its record done. One at a time reclaims the done prefix, and looks
 *       again after letting go: a reader that found it busy relies on that.
 * </ul>
 */
final class SharedCursor {
    private final Ring ring;
    private final AtomicBoolean reclaiming = new AtomicBoolean();

    SharedCursor(Ring ring) {
        this.ring = ring;
    }

    /** Moves a reader to the cursor, and returns the commit word there. */
    long peek(RingReader reader) {
        while (true) {
            long cursor = ring.cursorBookmark();
            long position = ring.positionOf(cursor);
            boolean readable = (cursor & Ring.STOP_BIT) == 0 && position < ring.head() + ring.capacity();
            long word = readable ? ring.word(position) : Header.EMPTY;
            long frames = ring.framesOf(cursor);
            if (ring.cursorBookmark() == cursor) {
                reader.peekedAt(position, frames);
                return word;
            }
        }
    }

    /** Takes the record that was peeked at a position. Returns false if another reader was first. */
    boolean take(long position, long frames, long word) {
        return ring.compareAndSetCursor(
                Ring.bookmark(position, frames),
                Ring.bookmark(position + Header.span(word), Header.isAccepted(word) ? frames + 1 : frames));
    }

    /** Stops all readers at a position. Returns false if another has taken a record since it was peeked. */
    boolean stop(long position, long frames) {
        long peeked = Ring.bookmark(position, frames);
        return ring.compareAndSetCursor(peeked, peeked | Ring.STOP_BIT);
    }

    void markDone(long position, long word) {
        ring.publish(position, word | Header.DONE);
    }

    void reclaim() {
        do {
            // Orders this reader's done marks, or its letting go, before its look at the head.
            VarHandle.fullFence();
        } while (isDone(ring.word(ring.head())) && tryReclaim());
    }

    private boolean tryReclaim() {
        if (!reclaiming.compareAndSet(false, true)) {
            return false;
        }
        try {
            long end = ring.head();
            long lap = end + ring.capacity();
            long frames = ring.framesOf(ring.markBookmark());
            for (long word = ring.word(end); end < lap && isDone(word); word = ring.word(end)) {
                end += Header.span(word);
                frames += Header.isAccepted(word) ? 1 : 0;
            }
            ring.reclaim(end, frames);
        } finally {
            reclaiming.set(false);
        }
        return true;
    }

    private static boolean isDone(long word) {
        return (word & Header.DONE) != 0;
    }
}
