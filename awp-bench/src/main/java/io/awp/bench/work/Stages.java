package io.awp.bench.work;

/**
 * Three stages, each with keys of its own. A stage counts a frame under its key, and the frame's stamp gives its key in the next
 * stage. The last one reads the frame in full.
 */
public final class Stages {
    public static final int COUNT = 3;

    private static final int KEY_BITS = 11;

    /** The number of keys in each stage. */
    public static final int KEYS = 1 << KEY_BITS;

    private Stages() {}

    public static String feed(int stage) {
        return "stage-" + stage;
    }

    /** The frames of 64 bytes that enter the first stage. */
    public static Traffic traffic() {
        return Traffic.of(64, KEYS, feed(0));
    }

    /** A frame's key in a stage after the first. */
    public static int key(int stage, long stamp) {
        return (int) (((stamp + stage) * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - KEY_BITS));
    }
}
