package io.awp.internal.shard;

import io.awp.internal.concurrent.Actor;
import io.awp.internal.concurrent.StoreDelay;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingReader;
import io.awp.internal.routing.KeyTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shard's rings, and the judge of which records in them were accepted. There is one ring, except after a call was
 * given up on: that call keeps its ring, producers move to a fresh one, and workers follow once the old one is drained.
 * Positions keep growing from ring to ring.
 *
 * <p><b>Commit against close.</b> A producer moves the tail, stores its commit word and then reads the flags, with no
 * fence. One that finds the shard closed asks {@link #wasAccepted} under the lock. Workers {@linkplain #advance leave} a
 * ring, and the {@link Backlog} counts it, under that lock too: either they have been, and have recorded what they left
 * out, or they will come and see the frame. For a producer that finds the shard open, the closing side pays:
 *
 * <ul>
 *   <li>It must see the reservation. With several producers the CAS on the tail ensures that. For a single
 *       producer, a {@link StoreDelay} passes before {@link ShardFlags#DRAINING} is set.
 *   <li>It must not take a committed record for an unfinished one. Workers just wait, and the backlog is counted only once
 *       that delay has passed.
 * </ul>
 *
 * <p><b>Leaving a replaced ring.</b> With several producers the seal in the tail makes it final. A single producer may
 * still be writing to the old ring unseen, so it seals that itself when it is {@linkplain #admit admitted} to the new one.
 * If it was abandoned, its successor treats it as a close would, through {@link ShardFlags#EVICTED} and the delay.
 */
public final class RingChain {
    private final Object lock = new Object();
    private final ShardFlags flags;
    private final PoolConfig.Rings config;
    private final boolean outlivesProcess;

    /** The ring that producers write to, which is the last. */
    private volatile ShardRing current;

    /** The ring that workers read. */
    private volatile ShardRing first;

    /** The frames that earlier processes have handled. */
    private final long firstSequence;

    private long submitted;
    private volatile @Nullable Backlog backlog;

    RingChain(int shard, ShardFlags flags, PoolConfig.Rings config, ShardMemory memory) {
        this.outlivesProcess = memory.outlivesProcess();
        this.flags = flags;
        this.config = config;
        ShardMemory.Start start = memory.start();
        List<ShardRing> rings = new ArrayList<>();
        start.rings().forEach(ring -> rings.add(new ShardRing(shard, config, ring)));
        rings.add(new ShardRing(
                shard, config, memory.allocateRing(config.capacity()), start.position(), outlivesProcess));
        for (int i = 1; i < rings.size(); i++) {
            rings.get(i - 1).seal();
            rings.get(i - 1).next = rings.get(i);
            flags.set(ShardFlags.REPLACED);
        }
        this.firstSequence = start.sequence();
        this.first = rings.get(0);
        this.current = rings.get(rings.size() - 1);
        first.firstSequence = firstSequence;
    }

    public ShardRing current() {
        return current;
    }

    public ShardRing first() {
        return first;
    }

    /** Returns the ring of a record that was just reserved, or null if the workers have left that ring behind. */
    @Nullable
    ShardRing ringAt(long position) {
        ShardRing ring = current;
        return position >= ring.start() ? ring : earlierRingAt(position);
    }

    private @Nullable ShardRing earlierRingAt(long position) {
        synchronized (lock) {
            ShardRing found = null;
            for (ShardRing ring = first; ring != null && ring.start() <= position; ring = ring.next) {
                found = ring;
            }
            return found;
        }
    }

    /** Appends a ring, if the old one is still current. Its positions lie beyond any that the old one can reach. */
    boolean replace(Ring old, ByteBuffer memory) {
        synchronized (lock) {
            ShardRing last = current;
            if (last != old || flags.has(ShardFlags.CLOSED)) {
                return false;
            }
            // A single producer may still add one record to the old ring.

            ShardRing fresh =
                    new ShardRing(last.shard, config, memory, last.tail() + 2L * last.capacity(), outlivesProcess);
            // The old ring closes first, or a producer's later frame could still go there, ahead of one in the fresh
            // ring.
            last.writer = Actor.NOBODY;
            if (last.isMultiProducer()) {
                last.seal();
            }
            last.next = fresh;
            current = fresh;
            flags.set(ShardFlags.REPLACED);
            return true;
        }
    }

    /** Lets a single producer write to the current ring. It calls this itself, so it is done with the earlier ones. */
    void admit(Actor writer) {
        synchronized (lock) {
            for (ShardRing ring = first; ring != null && ring != current; ring = ring.next) {
                ring.seal();
            }
            current.writer = writer;
        }
    }

    void clearWriter() {
        admit(Actor.NOBODY);
    }

    void forfeit(ShardRing ring, long position) {
        synchronized (lock) {
            ring.forfeitedAt = position;
        }
    }

    /** Whether {@link #advance} has anything to do, for a reader that has just peeked and found nothing. */
    public boolean canAdvance(ShardRing ring, RingReader reader) {
        return ring.hasEnded() || ring.forfeitedAt == reader.position() || isDrained(ring, reader);
    }

    private boolean isDrained(ShardRing ring, RingReader reader) {
        return (ring.sealed || flags.has(ShardFlags.DRAINING)) && ring.tail() <= reader.position();
    }

    /**
     * Steps over a forfeited claim, or leaves a drained ring. Returns the ring to read now, which may be the same, or null
     * if the shard is done.
     */
    @Nullable
    ShardRing advance(ShardRing ring, RingReader reader) {
        synchronized (lock) {
            if (!ring.hasEnded()) {
                if (ring.forfeitedAt == reader.position()) {
                    skipForfeited(ring, reader);
                }
                if (!isDrained(ring, reader) || !reader.stop()) {
                    return ring;
                }
                leave(ring, reader);
            }
            return first.hasEnded() ? null : first;
        }
    }

    private static void skipForfeited(ShardRing ring, RingReader reader) {
        long position = reader.position();
        long word = ring.word(position);
        long[] voided = ring.voidedWith(position, position + Header.span(word));
        if (Header.state(word) == Header.OPEN && reader.skip(Header.span(word))) {
            ring.voided = voided;
        }
        ring.forfeitedAt = -1;
    }

    private void leave(ShardRing ring, RingReader reader) {
        ring.end = reader.position();
        ShardRing next = ring.next;
        if (next != null) {
            next.firstSequence = ring.firstSequence + reader.frames();
            first = next;
            ring.next = null;
            ring.spent = true;
            if (next == current) {
                flags.clear(ShardFlags.REPLACED);
            }
        }
    }

    /** The position that workers will have reached once every record reserved so far is behind them. */
    public long horizon() {
        ShardRing only = first;
        long end = only.acceptedUntil();
        if (only == current) {
            return end;
        }
        synchronized (lock) {
            long horizon = first.acceptedUntil();
            for (ShardRing ring = first.next; ring != null; ring = ring.next) {
                horizon = ring.tail() > ring.start() ? ring.tail() : horizon;
            }
            return horizon;
        }
    }

    /** Whether a frame whose commit has found the shard closed has been, or will be, handled or counted. */
    boolean wasAccepted(ShardRing ring, long position, int span) {
        synchronized (lock) {
            // A report that is out may not have been read this far, and a recording's ring is read after the end.
            boolean refused = position >= Math.min(ring.end, ring.counted) || ring.isVoided(position);
            if (refused) {
                ring.publish(position, Header.word(span, Header.ABORTED, 0));
            }
            return !refused;
        }
    }

    /** Counts the accepted frames. It walks the backlog, and holds the lock only before and after. */
    public long submitted() {
        while (true) {
            Backlog closed = backlog;
            if (closed != null) {
                return closed.submitted();
            }
            List<ShardRing> rings = rings();
            int voided = voidedStretches(rings);
            long count = rings.get(0).firstSequence - firstSequence;
            for (ShardRing ring : rings) {
                count += ring.census().countFrames(ring.acceptedUntil());
            }
            synchronized (lock) {
                // Otherwise the walk may have counted a commit that came too late.
                if (backlog == null && voided == voidedStretches(rings)) {
                    submitted = Math.max(submitted, count);
                    return submitted;
                }
            }
        }
    }

    private static int voidedStretches(List<ShardRing> rings) {
        return rings.stream().mapToInt(ring -> ring.voided.length).sum();
    }

    private List<ShardRing> rings() {
        synchronized (lock) {
            return Stream.iterate(first, Objects::nonNull, ring -> ring.next).toList();
        }
    }

    /** Whether a record, open or committed, lies beyond those that the workers have taken. Aborted ones do not count. */
    public boolean hasUntakenRecords() {
        for (ShardRing ring : rings()) {
            long limit = ring.acceptedUntil();
            for (long position = ring.cursor(); position < limit; ) {
                long word = ring.word(position);
                if (Header.state(word) != Header.ABORTED) {
                    return true;
                }
                position += Header.span(word);
            }
        }
        return false;
    }

    /** The space that unfinished records take. */
    public long depthBytes() {
        synchronized (lock) {
            long bytes = 0;
            for (ShardRing ring = first; ring != null; ring = ring.next) {
                bytes += Math.max(0, ring.acceptedUntil() - (ring == current ? ring.head() : ring.cursor()));
            }
            return bytes;
        }
    }

    /**
     * Refuses all later commits, and returns the records that no worker has taken. The workers must have stopped, and the
     * shard must have been closed for a {@link StoreDelay}. It may be called again.
     */
    public Backlog takeBacklog(KeyTable keys) {
        synchronized (lock) {
            Backlog closed = backlog;
            if (closed == null) {
                closed = new Backlog(lock, rings(), keys, firstSequence);
                backlog = closed;
            }
            return closed;
        }
    }
}
