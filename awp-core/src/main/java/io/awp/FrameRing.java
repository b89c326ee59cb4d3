package io.awp;

import io.awp.internal.ring.StandaloneReader;
import io.awp.internal.ring.StandaloneRing;
import io.awp.internal.ring.StandaloneWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The pool's off-heap ring on its own, for callers who bring their own threads. Nothing here blocks, wakes or
 * supervises. Its memory is freed once nothing can reach it.
 *
 * <p>Any thread may call these methods. Each thread that writes or reads takes a handle of its own. A single end of the
 * ring belongs to the first thread that uses it, until that thread closes its handle or dies; any other thread gets an
 * {@link IllegalStateException}. An end that a pool's handler uses belongs to its worker, on whichever thread that
 * runs. A replacement gets it once the old worker's last call has returned.
 */
@SuppressWarnings("exports") // Users need not have JSpecify.
public sealed interface FrameRing permits StandaloneRing {

    /**
     * Allocates a ring.
     *
     * @param ringBytes from 4,096 to 1 GiB, rounded up to a power of two
     */
    static FrameRing create(RingMode mode, int ringBytes) {
        return new StandaloneRing(mode, ringBytes);
    }

    /** Returns the ring's size. */
    int ringBytes();

    /** Returns the largest payload: a quarter of the ring. A larger one throws {@link IllegalArgumentException}. */
    int maxPayloadBytes();

    /** Returns the ring space in use, headers and open claims included. */
    long depthBytes();

    /** Returns a handle for one writing thread. */
    Writer newWriter();

    /** Returns a handle for one reading thread. */
    Reader newReader();

    /** One thread's handle for writing. It has one open claim at a time. */
    sealed interface Writer extends AutoCloseable permits StandaloneWriter {

        /** Copies a slice of an array in if there is room, and returns whether it did. */
        boolean trySubmit(byte[] source, int offset, int length);

        /** Reserves {@code length} payload bytes, or returns null if the ring is full. */
        @Nullable
        Claim tryClaim(int length);

        /** Aborts the open claim, if any, and gives up the writing end. */
        @Override
        void close();
    }

    /** One thread's handle for reading. Each frame goes to exactly one reader. */
    sealed interface Reader extends AutoCloseable permits StandaloneReader {

        /**
         * Passes up to {@code limit} frames to the handler, in order, and returns how many. If the handler throws, its
         * frame counts as read and the throw reaches the caller. The handler must not drain this ring.
         */
        int drain(Consumer<? super Payload> handler, int limit);

        /** Gives up the reading end. */
        @Override
        void close();
    }
}
