package io.awp.examples.aeron;

import io.awp.Router;

/** What both ends agree on: the keys, their partition and the layout of a frame. */
final class Feed {
    static final String NAME = "trades";
    static final int KEYS = 64;
    static final int SUBSCRIBERS = 2;

    /** A frame is a key's number, then the count of that key's earlier frames. */
    static final int KEY_OFFSET = 0;

    static final int SEQUENCE_OFFSET = 4;
    static final int FRAME_BYTES = 8;

    /** Stands for the key in a stream's last frame. */
    static final int END = -1;

    private Feed() {}

    static String symbol(int key) {
        return "SYM" + key;
    }

    /**
     * Picks a key's process by another hash than the pools use. With theirs, one process would get only even hashes and
     * the other only odd ones, and half of each pool's shards would stay empty.
     */
    static int subscriberOf(int key) {
        return Router.mixed().route(NAME, symbol(key), SUBSCRIBERS);
    }
}
