package io.awp.internal.dispatch;

/**
 * Pauses a worker's thread behind a saturating producer, so that it does not contend for the cache lines being written. Close
 * behind, the thread and its prefetcher keep taking those lines away, which slows the producer enough for it to stay there.
 *
 * <p>A pause delays frames, so it waits for saturation that lasts. A burst is over before the first pause, and no pause is
 * longer than a small part of the time for which the saturation has lasted.
 */
final class Pacer {
    /** The rate is judged over windows of at least this many frames. */
    private static final int WINDOW_FRAMES = 128;

    /** A producer saturates if its frames come at least this often. */
    private static final long GAP_NANOS = 400;

    /** Frames that come less often than this are slow enough to need only a short pause. */
    private static final long FAST_GAP_NANOS = 250;

    private static final int LASTING_FRAMES = 2048;
    private static final int LASTED_PER_PAUSE = 16;
    private static final long SHORT_PAUSE_NANOS = 4_000;
    private static final long LONG_PAUSE_NANOS = 30_000;

    /** A pass in which no worker finds this many frames is close behind. */
    private static final int CLOSE_FRAMES = 192;

    /** A pause lets in about one frame for this many bytes of ring at most, so that it does not fill a small one. */
    private static final int RING_BYTES_PER_FRAME = 256;

    /** Reading the clock is real work, and would slow a producer on the same physical core. */
    private static final int SPINS_PER_READING = 8;

    private final long framesPerRing;
    private long windowBegan;
    private long frames;
    private long saturatedSince;
    private long saturatedFrames;

    Pacer(int ringBytes) {
        framesPerRing = ringBytes / RING_BYTES_PER_FRAME;
    }

    /** Follows a pass that found frames. */
    void afterPass(EventLoop loop, int found) {
        frames += found;
        if (frames < WINDOW_FRAMES) {
            return;
        }
        long now = loop.now();
        long gap = (now - windowBegan) / frames;
        if (gap >= GAP_NANOS) {
            saturatedSince = now;
            saturatedFrames = 0;
        } else if ((saturatedFrames += frames) >= LASTING_FRAMES && loop.longestTurn() < CLOSE_FRAMES) {
            long most = Math.min((now - saturatedSince) / LASTED_PER_PAUSE, gap * framesPerRing * loop.count());
            long pause = Math.min(most, gap < FAST_GAP_NANOS ? LONG_PAUSE_NANOS : SHORT_PAUSE_NANOS);
            while (loop.readClock() - now < pause) {
                for (int i = 0; i < SPINS_PER_READING; i++) {
                    Thread.onSpinWait();
                }
            }
        }
        windowBegan = now;
        frames = 0;
    }
}
