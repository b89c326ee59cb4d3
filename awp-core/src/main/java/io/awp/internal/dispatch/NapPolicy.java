package io.awp.internal.dispatch;

/**
 * Decides when a parking thread that shares its core naps unannounced, instead of waiting for a producer to wake it.
 *
 * <p>A wake-up takes several microseconds of both threads, so a core can afford only so many a second, and each of its
 * threads its part of those. Traffic is <i>dense</i> if it comes faster than that, and partly in batches: frames that come
 * one at a time may each be the answer to the last, and would each wait out a nap.
 *
 * <p>The first dense window earns one short nap, and later ones a few longer naps to spare. Without those, one pause of the
 * producer would park every thread, and waking them would slow it too much for the traffic to look dense again.
 */
final class NapPolicy {
    private static final long MAX_NAP_NANOS = 1_000_000;
    private static final long FIRST_NAP_NANOS = 100_000;
    private static final long NAP_NANOS_PER_THREAD = 250_000;
    private static final long GAP_NANOS_PER_THREAD = 6_000;
    private static final int WINDOW_FRAMES = 32;
    private static final int NAPS_PER_WINDOW = 4;
    private static final int MAX_SPARE_NAPS = 8;
    private static final int OVERLOAD_NAP_DIVISOR = 3;

    private final long denseGapNanos;
    private final long napNanos;
    private final WakeUpLoad wakeUps;

    private long windowBegan;
    private long frames;
    private long passes;
    private int spareNaps;
    private boolean hasNapped;

    NapPolicy(int threadsPerCore, WakeUpLoad wakeUps) {
        this.wakeUps = wakeUps;
        denseGapNanos = threadsPerCore * GAP_NANOS_PER_THREAD;
        napNanos = Math.min(MAX_NAP_NANOS, threadsPerCore * NAP_NANOS_PER_THREAD);
    }

    void countPass(int framesFound) {
        frames += framesFound;
        passes++;
    }

    /** Returns how long a thread with no work should nap, or 0 if it should not. */
    long nextNap(long now) {
        if (frames >= WINDOW_FRAMES) {
            boolean dense = 4 * passes <= 3 * frames && now - windowBegan < frames * denseGapNanos;
            boolean first = dense && !hasNapped;
            spareNaps = dense && hasNapped ? Math.min(MAX_SPARE_NAPS, spareNaps + NAPS_PER_WINDOW) : 0;
            hasNapped = dense;
            windowBegan = now;
            frames = 0;
            passes = 0;
            if (first) {
                return FIRST_NAP_NANOS;
            }
        }
        if (spareNaps == 0 && wakeUps.isOverloaded(now)) {
            // A producer that only catches up after a pause overloads too, so the longer naps must still be earned.
            hasNapped = true;
            windowBegan = now;
            frames = 0;
            passes = 0;
            return napNanos / OVERLOAD_NAP_DIVISOR;
        }
        if (spareNaps == 0) {
            return 0;
        }
        spareNaps--;
        return napNanos;
    }
}
