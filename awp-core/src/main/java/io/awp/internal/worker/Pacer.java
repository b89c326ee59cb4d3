package io.awp.internal.worker;

import io.awp.internal.ring.RingReader;

/**
 * Keeps a worker off the heels of a saturating producer. Close behind, the worker and its prefetcher take away the cache
 * lines that the producer is about to write, which slows the producer enough for the worker to stay there. A short
 * pause restores the distance. It comes only after a long run of records with next to no gap, so never at low rates.
 */
final class Pacer {
    /** So many empty polls in a row end a run. */
    static final int GAP_POLLS = 32;

    private static final int RUN_BYTES = 16 * 1024;
    private static final int LEAD_BYTES = 32 * 1024;
    private static final long PAUSE_NANOS = 4_000;

    private Pacer() {}

    /** Returns the position at which a run that starts here is long. */
    static long startRun(RingReader reader) {
        return reader.position() + RUN_BYTES;
    }

    /** Pauses after a long run, if the producers are only just ahead. */
    static void keepDistance(RingReader reader) {
        long lead = reader.ring().tail() - reader.position();
        if (lead < Math.min(LEAD_BYTES, reader.ring().capacity() / 8)) {
            long began = System.nanoTime();
            while (System.nanoTime() - began < PAUSE_NANOS) {
                Thread.onSpinWait();
            }
        }
    }
}
