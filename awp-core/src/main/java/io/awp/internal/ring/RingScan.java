package io.awp.internal.ring;

import java.lang.invoke.VarHandle;
import java.util.function.LongPredicate;

/** Finds a ring's records by walking its headers, so that producers need keep no count. */
public final class RingScan {
    private RingScan() {}

    /**
     * Counts the frames ever committed below {@code end}, while the ring is in use. A reclaim moves the mark before it
     * zeroes anything, so a word is good if the mark, read after it, has not passed it. Frames behind a reservation
     * that is not yet marked open are missed.
     *
     * @param refused says which positions do not count, even if a frame is committed there
     */
    public static long countFrames(Ring ring, long end, LongPredicate refused) {
        long position = Long.MIN_VALUE;
        long frames = 0;
        long word = Header.EMPTY;
        while (true) {
            long mark = ring.markBookmark();
            long reclaimed = ring.positionOf(mark);
            if (reclaimed > position) {
                position = reclaimed;
                frames = ring.framesOf(mark);
            } else if (word == Header.EMPTY) {
                return frames;
            } else {
                frames += Header.isAccepted(word) && !refused.test(position) ? 1 : 0;
                position += Header.span(word);
            }
            if (position >= end) {
                return frames;
            }
            word = ring.word(position);
        }
    }

    /**
     * Finds the record after one whose producer has moved the tail and not yet marked it open; or returns {@code from},
     * if it has meanwhile. Readers must have stopped. A non-zero word is a header, unless it is payload whose own header
     * has appeared since it was looked at; so this looks again until nothing is nearer.
     */
    public static long nextRecord(Ring ring, long from, long end) {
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
