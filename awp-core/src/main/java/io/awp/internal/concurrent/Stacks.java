package io.awp.internal.concurrent;

/** Keeps a {@link StackOverflowError} out of the middle of a change, by provoking it beforehand. */
public final class Stacks {
    /** Each takes at least 80 bytes, so this is over 8 KiB: far more than any of the library's own steps needs. */
    private static final int FRAMES = 112;

    private Stacks() {}

    /** Throws if the caller's stack is nearly full. It takes about a microsecond, so it is for cold paths. */
    public static void requireHeadroom() {
        probe(FRAMES);
    }

    /** The same, at a quarter of the cost, for steps that are short and have been linked. */
    public static void requireSomeHeadroom() {
        probe(FRAMES / 4);
    }

    private static void probe(int frames) {
        long seed = System.identityHashCode(Stacks.class);
        long unused = descend(frames, seed, seed + 1, seed + 2, seed + 3, seed + 4, seed + 5, seed + 6, seed + 7);
    }

    /** The arguments are used after the call, so that a compiled frame must keep them too. */
    private static long descend(int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
        long below = frames == 0 ? 0 : descend(frames - 1, b, c, d, e, f, g, h, a);
        return ((((((((below + a) ^ b) + c) ^ d) + e) ^ f) + g) ^ h);
    }
}
