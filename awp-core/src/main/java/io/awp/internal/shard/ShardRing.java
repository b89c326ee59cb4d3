package io.awp.internal.shard;

import io.awp.internal.concurrent.Actor;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.ring.Ring;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One ring of a {@link RingChain}, and its place there. Except where noted, it changes under the chain's lock.
 *
 * <p>A ring that is replaced is first <i>sealed</i>, when producers have left it, and then <i>spent</i>, when workers have.
 * A record is <i>forfeited</i> if its producer was abandoned; once it has been passed over, its space is <i>voided</i>.
 */
public final class ShardRing extends Ring {
    static final long NO_END = Long.MAX_VALUE;

    /** The index of its shard. */
    final int shard;

    /** On a single-producer shard, who may reserve here without asking. */
    volatile Actor writer = Actor.NOBODY;

    /** Cleared once the ring is spent, so that a thread stuck in it does not retain every later ring. */
    volatile @Nullable ShardRing next;

    /** Producers have gone on to a later ring, and all that they reserved here is visible. */
    volatile boolean sealed;

    /** The workers have gone on to a later ring. */
    volatile boolean spent;

    /** Where the workers left the ring, or the backlog was taken. Nothing from here on is accepted. */
    volatile long end = NO_END;

    /** The starts and ends of stretches that were passed over unfinished. A commit there comes too late. */
    volatile long[] voided = {};

    /** The position of an open claim that the workers may step over, or -1. */
    volatile long forfeitedAt = -1;

    /** After a shutdown, where the {@link Backlog} has counted up to. */
    long counted = NO_END;

    /** The number of the shard's frames in earlier rings; set before any worker arrives. */
    long firstSequence;

    ShardRing(int shard, PoolConfig.Rings config, ByteBuffer memory, long start, boolean outlivesProcess) {
        super(config.mode(), memory, config.capacity(), start, config.timing());
        this.shard = shard;
        if (outlivesProcess) {
            mirrorPositions();
        }
    }

    ShardRing(int shard, PoolConfig.Rings config, ShardMemory.EarlierRing earlier) {
        this(shard, config, earlier.memory(), earlier.start(), true);
        inheritUntil(earlier.tail());
    }

    boolean isWrittenByCaller() {
        return writer.isCurrent();
    }

    boolean isSpent() {
        return spent;
    }

    @Override
    public long firstSequence() {
        return firstSequence;
    }

    /** Whether the workers have stopped reading here. */
    public boolean hasEnded() {
        return end != NO_END;
    }

    /** The end of the records that are, or may yet be, accepted. */
    long acceptedUntil() {
        return Math.min(end, tail());
    }

    void seal() {
        if (isMultiProducer()) {
            sealTail();
        }
        sealed = true;
    }

    /** Returns the end of the voided stretch that holds a position, or the position itself. */
    long skipVoided(long position) {
        long[] stretches = voided;
        for (int i = 0; i < stretches.length; i += 2) {
            if (position >= stretches[i] && position < stretches[i + 1]) {
                return stretches[i + 1];
            }
        }
        return position;
    }

    @Override
    protected boolean isRefused(long position) {
        return isVoided(position);
    }

    boolean isVoided(long position) {
        return skipVoided(position) != position;
    }

    /** Returns the voided stretches with one more, and changes nothing. */
    long[] voidedWith(long from, long to) {
        long[] more = Arrays.copyOf(voided, voided.length + 2);
        more[more.length - 2] = from;
        more[more.length - 1] = to;
        return more;
    }
}
