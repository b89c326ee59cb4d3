package io.awp.internal.ring;

import java.lang.invoke.VarHandle;

/** Finds a ring's frames by walking its headers, so that producers need keep no count. */
public final class RingScan {

    /** Receives what {@link #visit} finds. */
    public interface Visitor {
        void frame(long position, long word);

        /** A stretch that is reserved, and was not committed when the scan passed. */
        void unfinished(long from, long to);
    }

    private RingScan() {}

    /**
     * Counts the frames ever committed below {@code end}, while the ring is in use. A reclaim moves the mark before it
     * zeroes anything, so a word is good if the mark, read after it, has not passed it. Frames behind a reservation
     * that is not yet marked open are missed.
     */
    public static long countFrames(Ring ring, long end) {
        long position = Long.MIN_VALUE;
        long frames = 0;
        long word = Header.EMPTY;
        while (true) {
            long mark = ring.mark();
            long reclaimed = ring.positionOf(mark);
            if (reclaimed > position) {
                position = reclaimed;
                frames = ring.framesOf(mark);
            } else if (word == Header.EMPTY) {
                return frames;
            } else {
                position += Header.span(word);
                frames += Header.isAccepted(word) ? 1 : 0;
            }
            if (position >= end) {
                return frames;
            }
            word = ring.word(position);
        }
    }

    /** Visits the records from the cursor to {@code end}. Readers must have stopped; producers need not have. */
    public static void visit(Ring ring, long end, Visitor visitor) {
        long position = ring.cursor();
        while (position < end) {
            long word = ring.word(position);
            long next = word == Header.EMPTY ? nextRecord(ring, position, end) : position + Header.span(word);
            if (Header.isAccepted(word)) {
                visitor.frame(position, word);
            } else if (!Header.isReady(word) && next > position) {
                visitor.unfinished(position, next);
            }
            position = next;
        }
    }

    /**
     * Finds the record after one whose producer has moved the tail and not yet marked it open. A non-zero word is a
     * header, unless it is payload whose own header has appeared meanwhile; so look again until nothing is nearer.
     */
    private static long nextRecord(Ring ring, long from, long end) {
        long found = end;
        while (true) {
            long cell = from;
            while (cell < found && ring.word(cell) == Header.EMPTY) {
                cell += Header.CELL;
            }
            if (cell == found) {
                return found;
            }
            found = cell;
            VarHandle.acquireFence();
        }
    }
}
