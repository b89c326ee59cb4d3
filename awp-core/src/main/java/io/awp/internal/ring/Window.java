package io.awp.internal.ring;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The bounds of one record's payload, which a claim or a frame is reused for, record after record. */
public abstract class Window extends Padded {
    private static final int CLOSED = -1;

    Ring ring;
    ByteBuffer buffer;

    /** The payload's offset in the buffer. */
    int base;

    /** Negative when closed, so that the bounds check catches a late touch too. */
    private int length = CLOSED;

    private @Nullable UnsafeBuffer agronaView;

    Window(Ring anyRing) {
        ring = anyRing;
        buffer = anyRing.buffer();
    }

    /** The message for a touch after the end. */
    abstract String endedMessage();

    final void moveTo(Ring source) {
        // Storing a reference costs a garbage collector's barrier, and it rarely changes.
        if (ring != source) {
            ring = source;
            buffer = source.buffer();
        }
    }

    /** Opens on the record at an offset of the ring that it was last moved to. */
    final void open(int recordOffset, int payloadLength) {
        base = recordOffset + Header.PAYLOAD_OFFSET;
        length = payloadLength;
    }

    /** Ends the window, and empties its Agrona view. */
    public final void end() {
        length = CLOSED;
        UnsafeBuffer view = agronaView;
        if (view != null && view.capacity() != 0) {
            view.wrap(view.byteBuffer(), 0, 0);
        }
    }

    public final boolean isOpen() {
        return length >= 0;
    }

    protected final void requireOpen() {
        if (length < 0) {
            throw new IllegalStateException(endedMessage());
        }
    }

    public final int length() {
        requireOpen();
        return length;
    }

    /** Returns the buffer index of a header field, if the window is open. */
    final int headerIndex(int headerOffset) {
        requireOpen();
        return base - Header.PAYLOAD_OFFSET + headerOffset;
    }

    /** Returns the buffer index of a number of {@code size} bytes at a payload offset, if it is inside. */
    final int index(int offset, int size) {
        try {
            // HotSpot treats this check as an array's: it merges those of a message's fields, and lifts it out of
            // loops.
            return RingMemory.nonNegative(base) + Objects.checkIndex(offset, length - size + 1);
        } catch (IndexOutOfBoundsException e) {
            throw outside(offset, size);
        }
    }

    /** Returns the buffer index of a run of bytes at a payload offset, if it is inside. The size may be anything. */
    final int rangeIndex(int offset, int size) {
        if (size < 0) {
            throw outside(offset, size);
        }
        return index(offset, size);
    }

    private IndexOutOfBoundsException outside(int offset, int size) {
        return new IndexOutOfBoundsException(
                size + " bytes at offset " + offset + " are outside the payload of " + length() + " bytes");
    }

    final ByteBuffer slice(ByteBuffer whole) {
        return whole.slice(base, length()).order(ByteOrder.LITTLE_ENDIAN);
    }

    final UnsafeBuffer agronaView(ByteBuffer whole) {
        int bytes = length();
        UnsafeBuffer view = agronaView;
        if (view == null) {
            view = newAgronaView(whole);
            agronaView = view;
        }
        view.wrap(whole, base, bytes);
        return view;
    }

    private static UnsafeBuffer newAgronaView(ByteBuffer whole) {
        try {
            return new UnsafeBuffer(whole, 0, 0);
        } catch (LinkageError e) {
            Module agrona = UnsafeBuffer.class.getModule();
            throw new IllegalStateException(
                    "Agrona's buffers need the JVM flag --add-opens java.base/jdk.internal.misc="
                            + (agrona.isNamed() ? agrona.getName() : "ALL-UNNAMED"),
                    e);
        }
    }
}
