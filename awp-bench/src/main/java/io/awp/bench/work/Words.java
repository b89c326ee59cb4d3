package io.awp.bench.work;

/** Every payload is a run of 8-byte words, and word {@code w} of frame {@code n} is {@code n + w}. */
public final class Words {
    /** Names the JVM's one payload size, if it has only one. */
    public static final String PROPERTY = "awp.bench.words";

    /** A constant, so that each contender is compiled as if it had been written for this size. */
    private static final int FIXED = Integer.getInteger(PROPERTY, 0);

    private Words() {}

    /** Returns its argument, as a constant if it is always the same. */
    public static int of(int words) {
        return FIXED > 0 ? FIXED : words;
    }

    /** How many words are written and read one by one, as the fields of a message are. A loop does the rest. */
    public static int unrolled(int words) {
        return words >= 8 ? 8 : words >= 4 ? 4 : 1;
    }

    public static long sum(long n, int words) {
        return words * n + words * (words - 1L) / 2;
    }
}
