package io.awp.internal.shard;

import io.awp.RejectedException;
import io.awp.RejectedException.Reason;
import io.awp.RetiredKeyException;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.ring.RingNotes;
import io.awp.internal.ring.SoleUser;
import io.awp.internal.routing.InternedKey;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The producers' way into one shard: reserve, write, publish. Waiting is {@link Backpressure}'s job. */
public final class Inlet {
    /** The timeout of a blocking call. */
    public static final long FOREVER = Long.MAX_VALUE;

    /** The timeout of a try that the caller will follow with a wait, and so is no refusal. */
    public static final long FIRST_TRY = Long.MIN_VALUE;

    /** With so few rings the hardware fetches ahead well enough. */
    private static final int PREFETCHED_RINGS = 7;

    private final Shard shard;
    private final Gate gate;
    private final RingChain rings;
    private final Backpressure backpressure;
    final @Nullable SoleUser soleProducer;
    private final int maxPayload;
    private final boolean timestamps;
    private final int timedBelow;

    /** The position bits whose change calls for {@link Ring#warmUp}, if any. */
    private final int warmMask;

    public Inlet(Shard shard, InletSetup setup) {
        this.shard = shard;
        this.gate = shard.gate();
        this.rings = shard.rings();
        this.soleProducer = setup.mode().isMultiProducer()
                ? null
                : new SoleUser(
                        "single-producer " + shard, "use ringMode MPSC, or have the first thread close a Producer");
        this.backpressure = new Backpressure(shard, setup.claims(), soleProducer);
        this.maxPayload = RingMemory.maxPayload(rings.current().capacity());
        this.timestamps = setup.timestamps();
        this.timedBelow = RingNotes.threshold(setup.timing());
        this.warmMask = setup.shards() > PREFETCHED_RINGS ? -Ring.WARM_BYTES : 0;
    }

    /**
     * Copies a frame in. Returns false if there was no room in time.
     *
     * @param source a {@code byte[]}, {@link ByteBuffer} or {@link DirectBuffer} whose bounds have been checked
     */
    public boolean submit(InternedKey key, Object source, int offset, int length, long timeoutNanos) {
        int shape = shape(length);
        long stamp = stamp(shape);
        Ring ring = admit(gate, soleProducer, rings);
        long position = ring == null ? Ring.FULL : ring.reserve(shape, key.id());
        if (ring == null || position < 0) {
            position = reserveSlowly(key, shape, timeoutNanos, null);
            if (position < 0) {
                return false;
            }
            ring = ringAt(position);
        }
        opened(ring, position, key, shape, stamp);
        int state = Header.ABORTED;
        try {
            copy(source, offset, ring.buffer(), ring.offset(position) + Header.PAYLOAD_OFFSET, length);
            state = Header.FRAME;
        } finally {
            publish(ring, position, Header.word(shape, state, length));
        }
        return true;
    }

    /** Queues a task. Returns false if there was no room in time. */
    boolean execute(InternedKey key, Runnable task, long timeoutNanos) {
        Objects.requireNonNull(task, "task");
        int shape = shape(0);
        long stamp = stamp(shape);
        long position = reserveSlowly(key, shape, timeoutNanos, null);
        if (position < 0) {
            return false;
        }
        Ring ring = ringAt(position);
        opened(ring, position, key, shape, stamp);
        int state = Header.ABORTED;
        try {
            ring.notes().setTask(position, task);
            state = Header.TASK;
        } finally {
            publish(ring, position, Header.word(shape, state, 0));
        }
        return true;
    }

    /** Runs a callback at once if a payload fits, or else has the courier run it once it does. */
    public void onRoom(int length, Runnable callback, Executor courier) {
        if (!shard.roomWatch().add(shape(length), callback, courier)) {
            callback.run();
        }
    }

    private static void copy(Object source, int offset, ByteBuffer target, int index, int length) {
        if (source instanceof byte[] array) {
            target.put(index, array, offset, length);
        } else if (source instanceof ByteBuffer buffer) {
            target.put(index, buffer, offset, length);
        } else {
            ((DirectBuffer) source).getBytes(offset, target, index, length);
        }
    }

    /** Checks a payload length, and returns its record's shape. */
    int shape(int length) {
        if (length < 0 || length > maxPayload) {
            throw RingMemory.badLength(length, maxPayload);
        }
        return Header.shape(length, timestamps);
    }

    /**
     * Returns the ring to reserve in, or null if something is in the way and only {@link #reserveSlowly} will do. It is
     * static so that a claim can pass copies of these fields, which are one load nearer.
     */
    static @Nullable Ring admit(Gate gate, @Nullable SoleUser soleProducer, RingChain rings) {
        if (gate.has(Gate.REFUSING | Gate.WAITERS)) {
            return null;
        }
        // In this order: a ring read before taking a single-producer shard over may be one that its owner has left.
        if (soleProducer != null) {
            soleProducer.require();
        }
        return rings.current();
    }

    /** Does {@link Backpressure#reserve}. Without a claim, {@link #ringAt} finds the record's ring. */
    long reserveSlowly(InternedKey key, int shape, long timeoutNanos, @Nullable PoolClaim claim) {
        return backpressure.reserve(key, shape, timeoutNanos, claim);
    }

    static long stamp(int shape) {
        return Header.isStamped(shape) ? System.nanoTime() : 0;
    }

    /** Follows each reservation. */
    void opened(Ring ring, long position, InternedKey key, int shape, long stamp) {
        // After the reservation, not before: see KeyTable.
        if (key.isRetired()) {
            throw abortRetired(key, ring, position, shape);
        }
        if (Header.isStamped(shape)) {
            ring.buffer().putLong(ring.offset(position) + Header.stampOffset(shape), stamp);
        }
    }

    private RetiredKeyException abortRetired(InternedKey key, Ring ring, long position, int shape) {
        publish(ring, position, Header.word(shape, Header.ABORTED, 0));
        return new RetiredKeyException(key);
    }

    private Ring ringAt(long position) {
        Ring ring = rings.ringAt(position);
        if (ring == null) {
            throw tooLate();
        }
        return ring;
    }

    private void publish(Ring ring, long position, long word) {
        publish(ring.buffer(), ring.offset(position), position, word);
    }

    /** Commits or aborts a record. The two branches never meet again, so the rare one costs the other no registers. */
    void publish(ByteBuffer buffer, int offset, long position, long word) {
        if (RingNotes.isTimed(position, timedBelow)) {
            publishTimed(position, word);
        } else {
            Ring.publish(buffer, offset, word);
            published(position, word);
        }
    }

    private void publishTimed(long position, long word) {
        Ring ring = rings.ringAt(position);
        if (ring != null) {
            ring.notes().setTime(position, System.nanoTime());
            ring.publish(position, word | Header.TIMED);
        }
        published(position, word);
    }

    /** Follows a commit or an abort. The fence serves the wake-up in {@link Shard} and the close in {@link RingChain}. */
    private void published(long position, long word) {
        VarHandle.fullFence();
        if (gate.has(Gate.SLEEPERS | Gate.CLOSED)) {
            afterPublish(position, word);
        }
        long end = position + Header.span(word);
        if (((position ^ end) & warmMask) != 0) {
            rings.current().warmUp(end);
        }
    }

    private void afterPublish(long position, long word) {
        shard.wakeWorkers();
        if (Header.isAccepted(word) && gate.has(Gate.CLOSED) && !rings.wasAccepted(position)) {
            throw tooLate();
        }
    }

    private RejectedException tooLate() {
        return shard.refuse(Reason.CLOSED, "was shut down before this frame was committed");
    }

    /** Throws if this is a single-producer shard that belongs to another thread. */
    public void requireProducer() {
        if (soleProducer != null) {
            soleProducer.require();
        }
    }

    /** Frees a single-producer shard that belongs to the calling thread. */
    void giveUp() {
        if (soleProducer != null) {
            soleProducer.giveUp();
        }
    }

    Shard shard() {
        return shard;
    }
}
