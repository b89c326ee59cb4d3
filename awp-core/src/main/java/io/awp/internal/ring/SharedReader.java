package io.awp.internal.ring;

import java.lang.invoke.VarHandle;

/**
 * One of several readers, which share the ring's cursor.
 *
 * <ul>
 *   <li>They take a record by CAS. Until that is won, the word they peeked may be anything, as the record may have been
 *       read, reclaimed and overwritten meanwhile. They never look a full lap past the head, where last lap's word is.
 *   <li>They finish in any order, so each marks its record done. One at a time reclaims the done prefix, and looks
 *       again after letting go: a reader that found it busy relies on that.
 * </ul>
 */
final class SharedReader extends RingReader {
    private long peekedCursor;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    SharedReader(Ring ring) {
        super(ring);
    }

    @Override
    public long peek() {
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

    @Override
    public boolean take(long word) {
        long next = Ring.bookmark(position + Header.span(word), Header.isAccepted(word) ? frames + 1 : frames);
        if (!ring.cursor.compareAndSet(peekedCursor, next)) {
            return false;
        }
        held = word;
        return true;
    }

    @Override
    public boolean finish() {
        ring.publish(position, held | Header.DONE);
        return super.finish();
    }

    @Override
    void reclaim() {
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

    @Override
    public boolean end() {
        return ring.cursor.compareAndSet(peekedCursor, peekedCursor | Ring.STOP_BIT);
    }
}
