package io.awp.internal.ring;

import io.awp.FrameRing;
import io.awp.RingMode;
import io.awp.Timing;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A ring with room for {@link #FRAMES} frames, for one stress sample. A frame is one byte value, its tag, repeated. */
final class RingRig {
    static final int FRAMES = 4;
    static final int SPAN = 4 * Header.CELL;
    static final int LENGTH = SPAN - Header.PAYLOAD_OFFSET;
    static final int SHAPE = Header.shape(LENGTH);
    static final long COMMITTED = Header.word(SHAPE, Header.FRAME, LENGTH);

    /** What {@link #read} returns when no frame is ready. */
    static final int NONE = -1;

    /** What it returns for a frame whose ends differ. */
    static final int TORN = -2;

    private static final byte[][] PAYLOADS =
            IntStream.range(0, 10).mapToObj(RingRig::payload).toArray(byte[][]::new);

    final Ring ring;

    /** Makes a ring that holds frames with the tags from 1 to {@code frames}. */
    RingRig(RingMode mode, int frames) {
        ring = new Ring(mode, RingMemory.allocate(FRAMES * SPAN), FRAMES * SPAN, 0, Timing.OFF);
        FrameRing.Writer writer = newWriter();
        for (int tag = 1; tag <= frames; tag++) {
            write(writer, tag);
        }
    }

    private static byte[] payload(int tag) {
        byte[] bytes = new byte[LENGTH];
        Arrays.fill(bytes, (byte) tag);
        return bytes;
    }

    FrameRing.Writer newWriter() {
        return new StandaloneWriter(ring, null);
    }

    FrameRing.Reader newReader() {
        return new StandaloneReader(new StandaloneReader.Place(ring), null);
    }

    static boolean write(FrameRing.Writer writer, int tag) {
        return writer.trySubmit(PAYLOADS[tag], 0, LENGTH);
    }

    /** Reads and releases the next frame, and returns its tag. */
    static int read(FrameRing.Reader reader) {
        int[] tag = {NONE};
        reader.drain(frame -> tag[0] = tagOf(frame.getByte(0), frame.getByte(LENGTH - 1)), 1);
        return tag[0];
    }

    /** Writes a payload in place, whoever owns the space. */
    void writeAt(long position, int tag) {
        ring.region().buffer().put(ring.region().offset(position) + Header.PAYLOAD_OFFSET, PAYLOADS[tag]);
    }

    /** Reads a tag in place, whoever owns the space. */
    int tagAt(long position) {
        int first = ring.region().offset(position) + Header.PAYLOAD_OFFSET;
        return tagOf(ring.region().buffer().get(first), ring.region().buffer().get(first + LENGTH - 1));
    }

    private static int tagOf(byte first, byte last) {
        return first == last ? first : TORN;
    }
}
