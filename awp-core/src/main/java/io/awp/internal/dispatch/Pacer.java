package io.awp.internal.dispatch;

/**
 * Keeps a thread off the heels of a saturating producer. Close behind, it and its prefetcher take away the cache lines that
 * the producer is about to write, which slows the producer enough for it to stay there. A short pause restores the distance.
 */
final class Pacer {
    /** A producer saturates if it sends this many frames at least this often. */
    private static final int WINDOW_FRAMES = 128;

    private static final long GAP_NANOS = 400;

    /** A pass that finds fewer frames than this for each worker is close behind. */
    private static final int CLOSE_FRAMES = 32;

    private static final long PAUSE_NANOS = 4_000;

    /** Reading the clock is real work, and would slow a producer on the same physical core. */
    private static final int SPINS_PER_READING = 8;

    private long windowBegan;
    private long frames;

    /** Follows a pass that found frames. */
    void afterPass(EventLoop loop, int found) {
        frames += found;
        if (frames < WINDOW_FRAMES) {
            return;
        }
        long now = loop.now();
        if (found < CLOSE_FRAMES * loop.count() && now - windowBegan < frames * GAP_NANOS) {
            while (loop.readClock() - now < PAUSE_NANOS) {
                for (int i = 0; i < SPINS_PER_READING; i++) {
                    Thread.onSpinWait();
                }
            }
        }
        windowBegan = now;
        frames = 0;
    }
}
