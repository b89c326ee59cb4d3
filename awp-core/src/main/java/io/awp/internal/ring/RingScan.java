package io.awp.internal.ring;

import java.lang.invoke.VarHandle;

/** Finds the records behind one that was never marked open. */
public final class RingScan {
    private RingScan() {}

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
