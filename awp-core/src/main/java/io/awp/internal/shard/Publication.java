package io.awp.internal.shard;

import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.Timing;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.Waiting;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.ring.RingNotes;
import io.awp.internal.ring.Trailer;
import io.awp.internal.routing.InternedKey;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The one way into a shard's ring: reserve, write the header, write the payload, commit. A submit takes all four steps
 * here. A {@link PoolClaim} lets the user write the payload, and a {@link Stage} takes the steps once for many records.
 *
 * <p>The fast path makes one test before the reservation and one after the commit, both of the shard's {@link ShardFlags}.
 * Closing, waiting and ownership are all {@link Backpressure}'s job. The only locked instruction is the CAS on a tail that
 * several producers share; {@link Shard} and {@link RingChain} say how wake-ups and the close do without a fence.
 *
 * <p>A {@link StackOverflowError} can leave a record half made, and no stack to finish it with. So it is only noted, in
 * {@link Shard#fault}, and the shard then fails with its backlog kept.
 */
public final class Publication {
    /** The timeout of a blocking call. */
    public static final long FOREVER = Long.MAX_VALUE;

    /** The timeout of a try that the caller will follow with a wait, and so is no refusal. */
    public static final long FIRST_TRY = Long.MIN_VALUE;

    /** With any of these flags a producer may not just reserve. */
    private static final int IN_THE_WAY =
            ShardFlags.REFUSING | ShardFlags.CLOSING | ShardFlags.WAITERS | ShardFlags.HELD_BACK;

    /** With any of these flags there is more to do after a commit. */
    private static final int AFTER_COMMIT = ShardFlags.SLEEPERS | ShardFlags.CLOSED | ShardFlags.EVICTED;

    private final ShardFlags flags;
    private final int maxPayload;
    private final int annotatedBelow;
    private final boolean multiProducer;

    /** The current ring, kept here to save a dependent load. A stale one refuses reservations. */
    private volatile ShardRing ring;

    private final Shard shard;
    private final RingChain rings;
    private final Backpressure backpressure;
    private final boolean timestamps;
    private final int timedBelow;

    /** The bytes of each frame's {@link Trailer}, or 0. */
    private final int trailerBytes;

    /** Throws if the caller may not submit. It is set, if at all, before any producer has the pool. */
    private @Nullable Runnable callerCheck;

    /** What each record's span is a multiple of. */
    private final int spanUnit;

    @SuppressWarnings("NullAway") // The backpressure only keeps the reference.
    Publication(Shard shard, ShardFlags flags, RingChain rings, PoolConfig pool) {
        PoolConfig.Rings config = pool.rings();
        this.shard = shard;
        this.flags = flags;
        this.rings = rings;
        this.ring = rings.current();
        this.backpressure =
                new Backpressure(shard, this, pool.threading().waiting().kind() == Waiting.Kind.BUSY_SPIN);
        this.maxPayload = RingMemory.maxPayload(config.capacity());
        this.timestamps = config.timestamps();
        this.multiProducer = config.mode().isMultiProducer();
        this.timedBelow = RingNotes.threshold(config.timing());
        this.spanUnit = config.timing() == Timing.EVERY_FRAME ? Header.LINE : Header.CELL;
        this.trailerBytes = shard.memory().outlivesProcess() ? Trailer.BYTES : 0;
        this.annotatedBelow = trailerBytes > 0 ? Integer.MAX_VALUE : timedBelow;
        if (timestamps || spanUnit != Header.CELL || trailerBytes > 0) {
            flags.set(ShardFlags.ANNOTATED);
        }
    }

    // The fast path.

    /** Copies a frame in, from a source that {@link Region#putPayload} takes. Returns false if there was no room in time. */
    public boolean submit(InternedKey key, Object source, int offset, int length, int userFlags, long timeoutNanos) {
        try {
            ShardRing into = ring;
            int shape = Header.shape(length);
            long position = tryOpen(into, key, length, userFlags);
            if (position < 0) {
                shape = shape(length);
                position = open(key, shape, userFlags, timeoutNanos);
                if (position < 0) {
                    return false;
                }
                into = ringAt(position);
            }
            try {
                into.region().putPayload(position, source, offset, length);
            } catch (RuntimeException e) {
                abort(into, position, shape);
                throw e;
            }
            commit(into, position, sample(into, position, Header.word(shape, Header.FRAME, length)), shape);
            return true;
        } catch (StackOverflowError e) {
            shard.fault = e;
            throw e;
        }
    }

    /** Reserves a record of the plain {@link Header#shape(int)} and marks it open, or returns less than 0 if anything is unusual. */
    long tryOpen(ShardRing into, InternedKey key, int length, int userFlags) {
        if ((length | (maxPayload - length)) < 0) {
            return Ring.FULL;
        }
        int shape = Header.shape(length);
        Region region = into.region();
        long position = tryReserve(into, shape, IN_THE_WAY | ShardFlags.ANNOTATED);
        return position < 0 || markOpen(into, region, position, shape, key, userFlags) ? position : Ring.FULL;
    }

    /** Moves a ring's tail, unless one of the given flags is set or the ring is not the caller's. Nothing else reserves. */
    long tryReserve(ShardRing into, int span, int blockingFlags) {
        boolean shared = multiProducer;
        return flags.has(blockingFlags) || !(shared || into.isWrittenByCaller())
                ? Ring.FULL
                : into.reserve(span, shared);
    }

    /** Writes the header of a reserved record. If its key is retired, it aborts the record and returns false. */
    private boolean markOpen(ShardRing into, Region region, long position, int shape, InternedKey key, int userFlags) {
        region.putHeader(position, Header.word(shape, Header.OPEN, 0), key.id(), userFlags);
        // This must come after the reservation: see KeyTable.
        if (key.isRetired()) {
            abort(into, position, shape);
            return false;
        }
        return true;
    }

    /** Returns the commit word of a record whose payload is in place, marked as timed if the metrics sample its position. */
    long sample(ShardRing into, long position, long word) {
        return RingNotes.isTimed(position, annotatedBelow)
                ? annotate(into.region(), position, into, position, word, Trailer.OUTSIDE)
                : word;
    }

    /** Does the same for a record that lies in a region, and is bound for a position of a ring. It also writes its trailer. */
    long annotate(Region region, long at, ShardRing into, long position, long word, int origin) {
        if (trailerBytes > 0 && Header.state(word) == Header.FRAME) {
            Trailer.put(region.buffer(), region.offset(at), position, word, origin);
        }
        return RingNotes.isTimed(position, timedBelow) ? time(into, position, word) : word;
    }

    long time(ShardRing into, long position, long word) {
        into.notes().setTime(position, System.nanoTime());
        return word | Header.TIMED;
    }

    /** Stores the word that ends a reservation of the given shape. It throws if a frame came too late to be accepted. */
    void commit(ShardRing into, long position, long word, int shape) {
        into.publish(position, word);
        committed(into, position, word, shape);
    }

    /** Follows the store of such a word. */
    void committed(ShardRing into, long position, long word, int shape) {
        if (flags.has(AFTER_COMMIT) && !afterCommit(into, position, Header.isAccepted(word), shape)) {
            throw tooLate();
        }
    }

    /** Does the same for a run of records, which may hold frames even if the first is aborted. */
    void commitAll(ShardRing into, long position, long firstWord, int span) {
        into.publish(position, firstWord);
        if (flags.has(AFTER_COMMIT) && !afterCommit(into, position, true, span)) {
            throw tooLate();
        }
    }

    // The slow path.

    /** Returns false if the commit came too late. */
    private boolean afterCommit(ShardRing into, long position, boolean hasFrames, int shape) {
        boolean inDoubt = flags.has(ShardFlags.CLOSED) || into != rings.current();
        if (inDoubt && hasFrames && !rings.wasAccepted(into, position, Header.span(shape))) {
            return false;
        }
        shard.wakeSleepers();
        return true;
    }

    void abort(ShardRing into, long position, int shape) {
        commit(into, position, Header.word(shape, Header.ABORTED, 0), shape);
    }

    /** Checks a payload length, and returns its record's shape. */
    int shape(int length) {
        if (length < 0 || length > maxPayload) {
            throw RingMemory.badLength(length, maxPayload);
        }
        return Header.shape(length + trailerBytes, timestamps, spanUnit);
    }

    /** The submit time of a frame that begins now, if frames have one. */
    long stamp() {
        return timestamps ? System.nanoTime() : 0;
    }

    /** Reserves space in {@link #ringAt}, waiting for room if need be. Returns less than 0 if there was none in time. */
    long reserve(int span, long timeoutNanos) {
        checkCaller();
        long position = tryReserve(ring, span, IN_THE_WAY);
        return position >= 0 ? position : backpressure.reserve(span, timeoutNanos);
    }

    /** Does {@link #reserve} for one record, and marks it open. It throws if the shard or the key is refused. */
    long open(InternedKey key, int shape, int userFlags, long timeoutNanos) {
        long stamp = stamp();
        if (key.isRetired()) {
            shard.requireOpen();
            throw new RetiredKeyException(key);
        }
        long position = reserve(Header.span(shape), timeoutNanos);
        if (position >= 0) {
            ShardRing into = ringAt(position);
            if (!markOpen(into, into.region(), position, shape, key, userFlags)) {
                throw new RetiredKeyException(key);
            }
            into.region().putStamp(position, shape, stamp);
        }
        return position;
    }

    /** Returns the ring of a record that was just reserved. */
    ShardRing ringAt(long position) {
        ShardRing found = rings.ringAt(position);
        if (found == null) {
            throw tooLate();
        }
        return found;
    }

    private RuntimeException tooLate() {
        return flags.has(ShardFlags.CLOSED)
                ? shard.refuse(RejectedException.Reason.CLOSED, "was shut down before this frame was committed")
                : new IllegalStateException("this call was abandoned, and " + shard + " has gone on without its frame");
    }

    /** Does {@link #submit} under a key whose frames may bypass the ring. */
    public boolean submitAny(InternedKey key, Object source, int offset, int length, int userFlags, long timeoutNanos) {
        if (!key.isConflated()) {
            return submit(key, source, offset, length, userFlags, timeoutNanos);
        }
        bypass(key, source, offset, length, userFlags, stamp());
        return true;
    }

    void bypass(InternedKey key, Object source, int offset, int length, int userFlags, long stamp) {
        checkCaller();
        try {
            shard.bypass().submit(key, source, offset, length, userFlags, stamp);
        } catch (StackOverflowError e) {
            shard.fault = e;
            throw e;
        }
    }

    /** Throws unless a key's frame may have this length. */
    public void requireFits(InternedKey key, int length) {
        if (key.isConflated()) {
            shard.bypass().requireFits(key, length);
        } else if (length < 0 || length > maxPayload) {
            throw RingMemory.badLength(length, maxPayload);
        }
    }

    /**
     * Copies a handler's frame in, ahead of any waiting producer and whatever the shard's state, unless that is closed. Returns
     * false if it cannot now, or the key has been retired.
     */
    public boolean tryEmit(InternedKey key, Object source, int offset, int length, int userFlags, int origin) {
        if (key.isConflated()) {
            return tryEmitBesideRing(key, source, offset, length, userFlags);
        }
        ShardRing into = ring;
        Region region = into.region();
        int shape = Header.shape(length + trailerBytes, timestamps, spanUnit);
        long position = tryReserve(into, Header.span(shape), ShardFlags.CLOSED);
        if (position < 0) {
            shard.endNaps();
            return false;
        }
        if (!markOpen(into, region, position, shape, key, userFlags)) {
            return false;
        }
        region.putStamp(position, shape, stamp());
        region.putPayload(position, source, offset, length);
        into.publish(
                position, annotate(region, position, into, position, Header.word(shape, Header.FRAME, length), origin));
        return !flags.has(AFTER_COMMIT) || afterCommit(into, position, true, shape);
    }

    /** Does {@link #tryEmit} for an outside producer, which gives way to whatever would refuse a submit or make it wait. */
    public boolean tryFeed(InternedKey key, Object source, int offset, int length, int userFlags, int origin) {
        return !flags.has(IN_THE_WAY) && tryEmit(key, source, offset, length, userFlags, origin);
    }

    private boolean tryEmitBesideRing(InternedKey key, Object source, int offset, int length, int userFlags) {
        try {
            if (flags.has(ShardFlags.REFUSING)) {
                return false;
            }
            shard.bypass().submit(key, source, offset, length, userFlags, stamp());
            return true;
        } catch (RejectedException | RetiredKeyException e) {
            return false;
        }
    }

    /** Sets a check of each producer. Only a pool whose frames have trailers can have one. */
    public void checkCallersWith(Runnable check) {
        callerCheck = check;
    }

    private void checkCaller() {
        if (callerCheck != null) {
            callerCheck.run();
        }
    }

    /** Queues a task. Returns false if there was no room in time. */
    boolean execute(InternedKey key, Runnable task, long timeoutNanos) {
        int shape = Header.shape(0, timestamps, Header.LINE);
        try {
            long position = open(key, shape, 0, timeoutNanos);
            if (position >= 0) {
                ShardRing into = ringAt(position);
                into.notes().setTask(position, task);
                commit(into, position, sample(into, position, Header.word(shape, Header.TASK, 0)), shape);
            }
            return position >= 0;
        } catch (StackOverflowError | OutOfMemoryError e) {
            shard.fault = e;
            throw e;
        }
    }

    synchronized void followCurrentRing() {
        ring = rings.current();
    }

    /** Runs a callback at once if a payload fits, or else has the courier run it once it does. */
    public void onRoom(int length, Runnable callback, Executor courier) {
        if (shard.capacityListeners().add(Header.span(shape(length)), callback, courier)) {
            // A worker that has just made room may have missed the flag, and gone to sleep.
            shard.wakeWorkers();
        } else {
            callback.run();
        }
    }

    /** For a pool that only drops its frames: has a producer that finds the ring full run a step that empties it. */
    public void makeRoomWith(Runnable step) {
        backpressure.makeRoomWith(step);
    }

    /** Whether all records have the plain {@link Header#shape(int)}. */
    boolean isPlain() {
        return !flags.has(ShardFlags.ANNOTATED);
    }

    int timedBelow() {
        return timedBelow;
    }

    boolean isStamping() {
        return timestamps;
    }

    int maxPayload() {
        return maxPayload;
    }

    public Shard shard() {
        return shard;
    }
}
