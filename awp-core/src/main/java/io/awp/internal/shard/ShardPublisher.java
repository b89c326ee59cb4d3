package io.awp.internal.shard;

import io.awp.Payload;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.concurrent.Stacks;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.Waiting;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.PayloadView;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.ring.RingNotes;
import io.awp.internal.routing.InternedKey;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A frame's way into a shard: reserve, open, write, commit. {@link PoolClaim} takes the same steps, with the user's
 * writes in between. Waiting, and all else that is unusual before a reservation, is {@link Backpressure}'s job.
 *
 * <p>The only locked instruction is the CAS on a tail that several producers share. {@link Shard} and {@link RingChain}
 * say how wake-ups and the close do without a fence after the commit.
 *
 * <p>A {@link StackOverflowError} can strike at any method call. Between the reservation and the commit, the record is
 * aborted; if even that overflows, it is left in {@link ShardRing#torn} for the supervisor. After the commit the frame is
 * accepted, so the error is swallowed, and the supervisor makes up for a lost wake-up.
 */
public final class ShardPublisher {
    /** The timeout of a blocking call. */
    public static final long FOREVER = Long.MAX_VALUE;

    /** The timeout of a try that the caller will follow with a wait, and so is no refusal. */
    public static final long FIRST_TRY = Long.MIN_VALUE;

    /** With any of these flags a producer may not just reserve. */
    static final int IN_THE_WAY = ShardFlags.REFUSING | ShardFlags.WAITERS;

    /** With any of these flags there is more to do after a commit. */
    private static final int AFTER_COMMIT = ShardFlags.SLEEPERS | ShardFlags.CLOSED | ShardFlags.EVICTED;

    private final Shard shard;
    private final ShardFlags flags;
    private final RingChain rings;
    private final Backpressure backpressure;
    final int maxPayload;
    final boolean timestamps;
    final int timedBelow;
    private final boolean multiProducer;

    /** The current ring, kept here to save a dependent load. A stale one refuses reservations. */
    private volatile ShardRing ring;

    ShardPublisher(Shard shard, ShardFlags flags, RingChain rings, PoolConfig pool) {
        PoolConfig.Rings config = pool.rings();
        this.shard = shard;
        this.flags = flags;
        this.rings = rings;
        this.ring = rings.current();
        this.backpressure = new Backpressure(shard, pool.threading().waiting().kind() == Waiting.Kind.BUSY_SPIN);
        this.maxPayload = RingMemory.maxPayload(config.capacity());
        this.timestamps = config.timestamps();
        this.multiProducer = config.mode().isMultiProducer();
        this.timedBelow = RingNotes.threshold(config.timing());
    }

    /**
     * Copies a frame in, or queues a task. Returns false if there was no room in time.
     *
     * @param state {@link Header#FRAME} or {@link Header#TASK}
     * @param source for a frame, a {@code byte[]}, {@link ByteBuffer}, {@link Payload} or {@link DirectBuffer} whose bounds have been checked
     */
    public boolean submit(
            InternedKey key, int state, Object source, int offset, int length, int userFlags, long timeoutNanos) {
        int shape = shape(length);
        long stamp = stamp(shape);
        ShardRing ring = this.ring;
        boolean admitted = !flags.has(IN_THE_WAY) && (multiProducer || ring.writer.isCurrent());
        long position = admitted ? ring.reserve(Header.span(shape), multiProducer) : Ring.FULL;
        if (position < 0) {
            position = backpressure.reserve(key, Header.span(shape), timeoutNanos);
            if (position < 0) {
                return false;
            }
            ring = ringAt(position);
        }
        boolean accepted;
        try {
            ByteBuffer buffer = ring.buffer();
            int at = ring.offset(position);
            open(buffer, at, key, userFlags, shape, stamp);
            if (state == Header.FRAME) {
                copy(source, offset, buffer, at + Header.PAYLOAD_OFFSET, length);
            } else {
                ring.notes().setTask(position, (Runnable) source);
            }
            long word = Header.word(shape, state, length);
            word = RingNotes.isTimed(position, timedBelow) ? timed(ring, position, word) : word;
            accepted = commit(this, flags, ring, buffer, at, position, word, Header.span(shape));
        } catch (Throwable t) {
            try {
                abort(ring, position, shape);
            } catch (StackOverflowError e) {
                synchronized (ring) {
                    ring.torn = new @Nullable Object[] {new long[] {position, length}, ring.torn};
                }
            }
            throw t;
        }
        if (!accepted) {
            throw tooLate();
        }
        return true;
    }

    /** Copies a frame in under a key that may be conflated. */
    public boolean submitFrame(
            InternedKey key, Object source, int offset, int length, int userFlags, long timeoutNanos) {
        if (!key.isConflated()) {
            return submit(key, Header.FRAME, source, offset, length, userFlags, timeoutNanos);
        }
        Objects.requireNonNull(shard.conflation()).submit(key, source, offset, length, userFlags);
        return true;
    }

    /** Checks a payload length, and returns its record's shape. */
    int shape(int length) {
        if (length < 0 || length > maxPayload) {
            throw RingMemory.badLength(length, maxPayload);
        }
        return Header.shape(length, timestamps);
    }

    static long stamp(int shape) {
        return Header.isStamped(shape) ? System.nanoTime() : 0;
    }

    /** Follows each reservation. If it throws, the caller must abort the record. */
    static void open(ByteBuffer buffer, int offset, InternedKey key, int userFlags, int shape, long stamp) {
        Ring.open(buffer, offset, shape, Header.keyAndFlags(key.id(), userFlags));
        // After the reservation, not before: see KeyTable.
        if (key.isRetired()) {
            throw new RetiredKeyException(key);
        }
        if (Header.isStamped(shape)) {
            buffer.putLong(offset + Header.stampOffset(shape), stamp);
        }
    }

    static void copy(Object source, int offset, ByteBuffer target, int index, int length) {
        if (source instanceof byte[] array) {
            target.put(index, array, offset, length);
        } else if (source instanceof ByteBuffer buffer) {
            target.put(index, buffer, offset, length);
        } else if (source instanceof PayloadView frame) {
            frame.copyTo(target, index);
        } else {
            ((DirectBuffer) source).getBytes(offset, target, index, length);
        }
    }

    /**
     * Stores a commit word, and returns false if a frame came too late. If it throws, it has stored nothing. It is
     * static so that a claim can pass its own copies of the fields.
     */
    static boolean commit(
            ShardPublisher publisher,
            ShardFlags flags,
            ShardRing ring,
            ByteBuffer buffer,
            int offset,
            long position,
            long word,
            int span) {
        Ring.publish(buffer, offset, word);
        try {
            return !flags.has(AFTER_COMMIT) || publisher.afterCommit(ring, position, word, span);
        } catch (Throwable t) {
            // No method can be called here, so this is wasAccepted without its lock.
            boolean accepted = position < ring.end;
            long[] voided = ring.voided;
            for (int i = 0; i < voided.length; i += 2) {
                accepted &= position < voided[i] || position >= voided[i + 1];
            }
            return accepted;
        }
    }

    static long timed(ShardRing ring, long position, long word) {
        ring.notes().setTime(position, System.nanoTime());
        return word | Header.TIMED;
    }

    private boolean afterCommit(ShardRing ring, long position, long word, int span) {
        boolean inDoubt = flags.has(ShardFlags.CLOSED) || ring != rings.current();
        if (inDoubt && Header.isAccepted(word) && !rings.wasAccepted(ring, position, span)) {
            return false;
        }
        shard.wakeSleepers();
        return true;
    }

    void abort(ShardRing ring, long position, int shape) {
        commit(
                this,
                flags,
                ring,
                ring.buffer(),
                ring.offset(position),
                position,
                Header.word(shape, Header.ABORTED, 0),
                Header.span(shape));
    }

    /** Does {@link Backpressure#reserve}; {@link #ringAt} then finds the record's ring. */
    long reserveSlowly(InternedKey key, int shape, long timeoutNanos) {
        return backpressure.reserve(key, Header.span(shape), timeoutNanos);
    }

    ShardRing ringAt(long position) {
        ShardRing found = rings.ringAt(position);
        if (found == null) {
            throw tooLate();
        }
        return found;
    }

    RuntimeException tooLate() {
        return flags.has(ShardFlags.CLOSED)
                ? shard.refuse(RejectedException.Reason.CLOSED, "was shut down before this frame was committed")
                : new IllegalStateException("this call was abandoned, and " + shard + " has gone on without its frame");
    }

    synchronized void followCurrentRing() {
        ring = rings.current();
    }

    /** Runs a callback at once if a payload fits, or else has the courier run it once it does. */
    public void onRoom(int length, Runnable callback, Executor courier) {
        Stacks.requireHeadroom();
        if (shard.capacityListeners().add(Header.span(shape(length)), callback, courier)) {
            // A worker that has just made room may have missed the flag, and gone to sleep.
            shard.wakeWorkers();
        } else {
            callback.run();
        }
    }

    /** For a pool that only drops its frames: has a producer that finds the ring full run a step that empties it. */
    public void makeRoomWith(Runnable step) {
        backpressure.roomMaker = step;
    }

    Shard shard() {
        return shard;
    }
}
