package io.awp;

import io.awp.internal.shard.PoolProducer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One feed thread's handle for writing frames in place. It has one open {@link Claim} at a time; a second throws
 * {@link IllegalStateException}. Claims are refused as {@linkplain WorkerPool submits} are.
 *
 * <p>It is not thread-safe, but may be made on one thread and handed to another. The pool remembers it until it is
 * closed or its thread ends.
 *
 * <p>A handler's producer belongs to its worker, and follows that through moves and restarts. Once a replacement has
 * used it, an abandoned call's new claims throw {@link IllegalStateException}. A claim that such a call leaves open is
 * stepped over.
 */
@SuppressWarnings("exports") // Users need not have JSpecify.
public sealed interface Producer extends AutoCloseable permits PoolProducer {

    /** Reserves {@code length} payload bytes on the key's shard, blocking while the ring is full. */
    Claim claim(Key key, int length);

    /** Reserves space if there is room now, or returns null. It never parks. */
    @Nullable
    Claim tryClaim(Key key, int length);

    /** Reserves space, waiting for room up to the timeout if that is positive, or returns null. */
    @Nullable
    Claim tryClaim(Key key, int length, Duration timeout);

    /**
     * Reserves room for several frames of one key at once, blocking while the ring is full. The claim starts at the
     * first, and {@link Claim#next()} moves on. Its commit publishes the frames up to the one being written, all or
     * none, with no other producer's between them. Each is then handled, or fails, on its own.
     *
     * @param length the most payload bytes of each frame
     * @throws IllegalArgumentException if the frames with their headers take over a quarter of the ring, or the key is
     *     conflated
     */
    Claim claimUnit(Key key, int frames, int length);

    /** Does {@link #claimUnit} if there is room now, or returns null. It never parks. */
    @Nullable
    Claim tryClaimUnit(Key key, int frames, int length);

    /**
     * Opens this producer's batch, which is reused. Until that is closed, the producer's other claims throw {@link
     * IllegalStateException}.
     */
    Batch batch();

    /**
     * Aborts the open claim and closes the open batch, if any, and gives up the single-producer shards that the calling
     * thread owns.
     */
    @Override
    void close();
}
