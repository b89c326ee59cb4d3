package io.awp.examples.demo;

import java.nio.ByteBuffer;

/**
 * One frame to send.
 *
 * @param payload a slice of a heap array, valid until the source's next message
 * @param receivedNanos when it was recorded, or {@link #NO_TIME}
 */
record Message(Labels labels, ByteBuffer payload, long receivedNanos) {
    static final long NO_TIME = -1;
}
