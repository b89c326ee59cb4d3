package io.awp.bench;

/** The sum that a worker has read, and the time from the first send to the last read. */
final class Tally {
    /** An array, so that the worker's two counters sit a cache line away from any other object. */
    private final long[] counters = new long[32];

    private static final int SUM = 15;
    private static final int LEFT = 16;

    private final int frames;
    private long beganNanos;
    private long endedNanos;

    Tally(int frames) {
        this.frames = frames;
        counters[LEFT] = frames;
    }

    void begin() {
        beganNanos = System.nanoTime();
    }

    void addFrame(long sumOfWords) {
        counters[SUM] += sumOfWords;
        if (--counters[LEFT] == 0) {
            endedNanos = System.nanoTime();
        }
    }

    /** Checks the sum, and returns frames per second. The worker must have been joined. */
    double rate() {
        long words = Contender.WORDS;
        long expected = words * frames * (frames - 1L) / 2 + frames * words * (words - 1) / 2;
        if (counters[SUM] != expected || counters[LEFT] != 0) {
            throw new IllegalStateException("the worker read a sum of " + counters[SUM] + ", not " + expected);
        }
        return frames * 1e9 / (endedNanos - beganNanos);
    }
}
