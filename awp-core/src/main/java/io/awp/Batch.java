package io.awp;

import io.awp.internal.message.RecordCodec;
import io.awp.internal.shard.PoolBatch;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/**
 * Gathers frames of any keys, and sends each shard's with one reservation. It suits a feed thread that reads a packet
 * or a socket buffer with many symbols in it.
 *
 * <pre>{@code
 * try (Batch batch = producer.batch()) {
 *     batch.submit(btc, bytes);
 *     try (Claim claim = batch.claim(eth, 16)) {
 *         claim.putLong(0, price).commit();
 *     }
 * }
 * }</pre>
 *
 * <p>The frames are accepted by the time {@link #close()} returns, and some may be earlier. Each shard's keep their
 * order. A batch is no transaction, and an open one holds up no other producer. It has no limit on its size, and any of
 * its methods may wait for room, as {@link WorkerPool#submit(Key, byte[])} does.
 *
 * <p>A payload that is too large, or a key of another pool, throws {@link IllegalArgumentException} at once. All other
 * refusals are reported together, by {@link #close()}. A batch belongs to the thread that opened it, and is reused:
 * once closed it throws {@link IllegalStateException} until its producer opens it again.
 */
public sealed interface Batch extends AutoCloseable permits PoolBatch {
    /** Copies a frame in. */
    void submit(Key key, byte[] payload);

    /** Copies a slice of an array in as a frame. */
    void submit(Key key, byte[] source, int offset, int length);

    /** Copies a slice of an array in as a frame with {@link Payload#flags()}. */
    void submit(Key key, byte[] source, int offset, int length, int flags);

    /** Copies a frame in, with its flags. */
    void submit(Key key, Payload frame);

    /** Adds a typed message, with its type's id as the flags. */
    default <T extends Record> void submit(Key key, MessageType<T> type, T message) {
        ((RecordCodec<T>) type).send(message, this, key, (batch, to, bytes, length, flags) -> {
            batch.submit(to, bytes, 0, length, flags);
            return true;
        });
    }

    /** Copies a buffer's remaining bytes in. Its position does not move. */
    void submit(Key key, ByteBuffer source);

    /** Copies a slice of an Agrona buffer in as a frame. */
    void submit(Key key, DirectBuffer source, int offset, int length);

    /** Opens a claim, whose commit adds its frame to this batch. It must end before the next frame is added. */
    Claim claim(Key key, int length);

    /**
     * Aborts the open claim, if any, and sends all frames that have not been sent.
     *
     * @throws RejectedBatchException if any frame was refused; all the others are accepted
     */
    @Override
    void close();
}
