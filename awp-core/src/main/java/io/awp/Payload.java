package io.awp;

import io.awp.internal.ring.PayloadView;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/**
 * The bytes of one frame, read in place. Reads are little-endian, work at any offset, and throw {@link
 * IndexOutOfBoundsException} outside the payload.
 *
 * <p>It is valid on the thread, and for the call, that it was passed to. The object is reused: afterwards it throws
 * {@link IllegalStateException} until the next frame begins, and then shows that one. Copy what you keep.
 */
public sealed interface Payload permits Frame, PayloadView {

    /** Returns the number of payload bytes. */
    int length();

    /** Returns the bits set with {@link Claim#flags} or by the submit, a {@link MessageType}'s id, or 0. */
    int flags();

    /** Reads the byte at a payload offset. */
    byte getByte(int offset);

    /** Reads the short at a payload offset. */
    short getShort(int offset);

    /** Reads the int at a payload offset. */
    int getInt(int offset);

    /** Reads the long at a payload offset. */
    long getLong(int offset);

    /** Reads the float at a payload offset. */
    float getFloat(int offset);

    /** Reads the double at a payload offset. */
    double getDouble(int offset);

    /** Copies {@code length} bytes from a payload offset into an array. */
    void getBytes(int offset, byte[] target, int targetOffset, int length);

    /**
     * Returns the CRC32C of the payload, from the JDK's {@link java.util.zip.CRC32C}. Only the first call allocates.
     */
    int crc32c();

    /** Returns a copy of the payload. */
    byte[] toByteArray();

    /** Returns a new read-only, little-endian view of the payload. Kept past the call, it shows other frames' bytes. */
    ByteBuffer asByteBuffer();

    /**
     * Returns a reused Agrona view of the payload, for SBE decoders. It is emptied when the call ends. Only Agrona's
     * bounds checks keep it from other frames, so do not disable them.
     *
     * @throws IllegalStateException if the JVM lacks Agrona's flag, {@code --add-opens
     *     java.base/jdk.internal.misc=ALL-UNNAMED}
     */
    DirectBuffer asDirectBuffer();
}
