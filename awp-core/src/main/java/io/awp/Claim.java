package io.awp;

import io.awp.internal.ring.PaddedClaim;
import java.nio.ByteBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Ring space to write one frame into. Later frames of the shard wait behind it, so commit or abort soon. The space is
 * not cleared: bytes that you do not write hold earlier traffic.
 *
 * <p>Writes are little-endian, work at any offset, and throw {@link IndexOutOfBoundsException} outside the claim. A
 * claim belongs to the thread that opened it. The object is reused: after its end it throws {@link
 * IllegalStateException} until its producer claims again.
 */
public abstract sealed class Claim implements AutoCloseable permits PaddedClaim {
    // Not an interface: JDK 17 repeats every check after a call that returns one, which doubles the cost of chained
    // puts.

    /** For the library's own subclasses. */
    protected Claim() {}

    /** Returns the number of bytes claimed. */
    public abstract int length();

    /** Writes a byte at a payload offset. */
    public abstract Claim putByte(int offset, byte value);

    /** Writes a short at a payload offset. */
    public abstract Claim putShort(int offset, short value);

    /** Writes an int at a payload offset. */
    public abstract Claim putInt(int offset, int value);

    /** Writes a long at a payload offset. */
    public abstract Claim putLong(int offset, long value);

    /** Writes a float at a payload offset. */
    public abstract Claim putFloat(int offset, float value);

    /** Writes a double at a payload offset. */
    public abstract Claim putDouble(int offset, double value);

    /** Copies {@code length} bytes of an array to a payload offset. */
    public abstract Claim putBytes(int offset, byte[] source, int sourceOffset, int length);

    /** Sets the 32 bits that the reader gets from {@link Payload#flags()}. They are 0 unless set. */
    public abstract Claim flags(int flags);

    /**
     * Returns a new little-endian view of the claimed bytes, which a channel can read into. Nothing guards it after
     * the claim ends: a late write would corrupt another frame.
     */
    public abstract ByteBuffer asByteBuffer();

    /**
     * Returns a reused Agrona view of the claimed bytes, for SBE encoders. It is emptied when the claim ends. Only
     * Agrona's bounds checks keep it from other frames, so do not disable them.
     *
     * @throws IllegalStateException if the JVM lacks Agrona's flag, {@code --add-opens
     *     java.base/jdk.internal.misc=ALL-UNNAMED}
     */
    public abstract MutableDirectBuffer asDirectBuffer();

    /**
     * Ends the frame being written, and goes on to the next of a {@linkplain Producer#claimUnit unit}. Offsets then
     * count from that frame's start, and its flags are 0.
     *
     * @throws IllegalStateException if this is the last frame that was claimed
     */
    public abstract Claim next();

    /** Does {@link #next()}, with only the first {@code length} bytes in the frame that it ends. */
    public abstract Claim next(int length);

    /**
     * Publishes the frame and ends the claim.
     *
     * @throws RejectedException if a shutdown no longer waits for this claim; the frame is then not accepted
     * @throws IllegalStateException if the claim has ended, or its call was abandoned and the shard has gone on without
     *     it
     */
    public abstract void commit();

    /**
     * Publishes only the first {@code length} bytes, as {@link #commit()} does.
     *
     * @throws IllegalArgumentException if that is more than was claimed; the claim stays open
     */
    public abstract void commit(int length);

    /** Ends the claim without publishing anything. */
    public abstract void abort();

    /** Aborts the claim if it is still open. */
    @Override
    public abstract void close();
}
