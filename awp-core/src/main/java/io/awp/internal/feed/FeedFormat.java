package io.awp.internal.feed;

/** The layout of a feed's file. Its tables, and the protocol of its ring, are in docs/native-feeds.md. */
final class FeedFormat {
    static final String SUFFIX = ".feed";
    static final String REFUSED_SUFFIX = ".refused";
    static final int VERSION = 1;

    /** The version and "AWPFEED", with which a file both begins and ends. */
    static final long MARK = 0x4445_4546_5057_4100L | VERSION;

    static final int CAPACITY = 8;
    static final int ENDED = 16;
    static final int PROGRESS = 128;
    static final int BINDING = 136;
    static final int REFUSED = 256;
    static final int LABELS = 4096;
    static final int LABEL_BYTES = 1 << 20;
    static final int RING = LABELS + LABEL_BYTES;

    static final int MIN_CAPACITY = 1 << 12;
    static final int MAX_CAPACITY = 1 << 30;
    static final int MAX_LABEL = 256;

    /** Records and labels start on multiples of this, which is also the size of a record's header. */
    static final int CELL = 16;

    static final int KEY = 8;

    static final int FRAME = 1;
    static final int WRAP = 2;

    private FeedFormat() {}

    static int position(long word) {
        return (int) (word >>> 32);
    }

    static int kind(long word) {
        return (int) word >>> 30;
    }

    static int length(long word) {
        return (int) word & ((1 << 30) - 1);
    }

    static int span(long word) {
        return (length(word) + 2 * CELL - 1) & -CELL;
    }
}
