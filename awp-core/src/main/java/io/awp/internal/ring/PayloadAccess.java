package io.awp.internal.ring;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The bounds checks and buffer views that a claim and a frame have in common. */
final class PayloadAccess {
    /** The length of a claim or frame that has ended. It is negative, so that the bounds check catches a late touch. */
    static final int ENDED = -1;

    private PayloadAccess() {}

    /** Returns a payload offset, or throws if {@code size} bytes there are outside. */
    static int check(int length, int offset, int size) {
        // HotSpot treats this check as an array's: it merges those of a message's fields, and lifts it out of loops.
        return Objects.checkIndex(offset, length - size + 1);
    }

    static IndexOutOfBoundsException outside(int offset, int size, int length) {
        return new IndexOutOfBoundsException(
                size + " bytes at offset " + offset + " are outside the payload of " + length + " bytes");
    }

    static ByteBuffer slice(ByteBuffer whole, int base, int length) {
        return whole.slice(base, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Points an Agrona view at a payload, and makes the view if there is none yet. */
    static UnsafeBuffer wrap(@Nullable UnsafeBuffer view, ByteBuffer whole, int base, int length) {
        UnsafeBuffer wrapper = view != null ? view : newView(whole);
        wrapper.wrap(whole, base, length);
        return wrapper;
    }

    /** Empties a view, whatever the user has pointed it at meanwhile. */
    static void empty(UnsafeBuffer view, ByteBuffer whole) {
        if (view.capacity() != 0) {
            view.wrap(whole, 0, 0);
        }
    }

    private static UnsafeBuffer newView(ByteBuffer whole) {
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
