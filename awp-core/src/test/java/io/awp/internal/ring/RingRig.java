package io.awp.internal.ring;

import io.awp.FrameRing;
import io.awp.RingMode;
import io.awp.Timing;
import java.util.Arrays;

/** A ring with room for {@link #FRAMES} frames, for one stress sample. A frame is one byte value, its tag, repeated. */
final class RingRig {
    static final int FRAMES = 4;
    private static final int SPAN = 4 * Header.CELL;
    static final int LENGTH = SPAN - Header.PAYLOAD_OFFSET;

    /** What {@link #read} returns when no frame is ready. */
    static final int NONE = -1;

    /** What it returns for a frame whose ends differ. */
    static final int TORN = -2;

    final Ring ring;
    final RingReader cursor;
    final FrameRing.Writer writer;
    private final FrameRing.Reader reader;
    private int tag;

    RingRig(RingMode mode) {
        ring = new Ring(mode, FRAMES * SPAN, 0, Timing.OFF);
        cursor = RingReader.of(ring);
        writer = new StandaloneWriter(ring, null);
        reader = new StandaloneReader(cursor, null);
    }

    static byte[] payload(int tag) {
        byte[] bytes = new byte[LENGTH];
        Arrays.fill(bytes, (byte) tag);
        return bytes;
    }

    boolean write(byte[] payload) {
        return writer.trySubmit(payload, 0, LENGTH);
    }

    /** Reads and releases the next frame, and returns its tag. */
    int read() {
        return reader.drain(frame -> tag = tagOf(frame.getByte(0), frame.getByte(LENGTH - 1)), 1) == 0 ? NONE : tag;
    }

    /** Reads a tag in place, whoever owns the space. */
    int tagAt(long position) {
        int first = ring.offset(position) + Header.PAYLOAD_OFFSET;
        return tagOf(ring.buffer().get(first), ring.buffer().get(first + LENGTH - 1));
    }

    private static int tagOf(byte first, byte last) {
        return first == last ? first : TORN;
    }
}
