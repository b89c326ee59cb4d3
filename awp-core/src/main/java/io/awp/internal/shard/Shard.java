package io.awp.internal.shard;

import io.awp.RejectedException;
import io.awp.ShardMetrics;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.concurrent.SingleOwner;
import io.awp.internal.concurrent.StoreDelay;
import io.awp.internal.concurrent.Text;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingReader;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that a shard's producers and workers share, and its transitions.
 *
 * <p><b>Park against wake.</b> A worker's thread sets {@link ShardFlags#SLEEPERS}, fences, looks for work once more, and
 * parks. A producer stores its commit word and then reads the flags, with no fence of its own:
 *
 * <ul>
 *   <li>With several producers, the CAS on the tail is the fence. If the worker finds no reservation, every later one
 *       will see the flag.
 *   <li>Otherwise a commit that is under way may miss the flag while the worker misses the commit. So the worker's first
 *       park has a timer, and it looks again. The supervisor also wakes a parked worker that has a frame.
 * </ul>
 *
 * The producer that clears the flag wakes the shard's workers, and the others skip the system call.
 */
public final class Shard {
    private final String poolName;
    private final int index;
    private final boolean scratch;
    private final ShardFlags flags = new ShardFlags();
    private final ShardCounters counters = new ShardCounters();
    private final WaitQueue waiters = new WaitQueue(flags);
    private final ClaimRegistry claims;
    private final ShardMemory memory;
    private final RingChain rings;
    private final CapacityListeners capacityListeners;
    private final @Nullable SingleOwner producer;
    private final Publication publication;
    private final UrgentTasks urgentTasks;
    private @Nullable Bypass bypass;

    /**
     * An error that has struck inside the library, and may have left a record or a call half finished. It is a bare field,
     * because a thread whose stack has overflowed cannot call a method. Whoever drives the pool fails the shard with it.
     */
    public volatile @Nullable Throwable fault;

    /** Guards the failure and the quarantines. It is never held during a call into user code, or while parked. */
    private final Object lock = new Object();

    private volatile @Nullable Throwable failure;
    private int quarantines;
    private volatile int reopenings;
    private volatile long retirements;

    /** Which of its reopenings, counted from 0, were without the frame that failed. It is used under the lock. */
    private final BitSet skips = new BitSet();

    /** During a drain, tells whether the caller is a handler whose frames are still taken. */
    private volatile BooleanSupplier isHandler = () -> false;

    private volatile ShardWorker[] workers = {};

    @SuppressWarnings("this-escape") // Its parts only keep the reference.
    public Shard(PoolConfig pool, int index, ClaimRegistry claims, ShardMemory memory) {

        PoolConfig.Rings config = pool.rings();
        this.poolName = pool.name();
        this.scratch = pool.scratch();
        this.index = index;
        this.claims = claims;
        this.memory = memory;
        this.rings = new RingChain(index, flags, config, memory);
        this.capacityListeners = new CapacityListeners(flags, rings);
        this.producer = config.mode().isMultiProducer()
                ? null
                : new SingleOwner(
                        "single-producer " + this,
                        "use ringMode MPSC, or have its owner close a Producer",
                        this::evictProducer);
        this.publication = new Publication(this, flags, rings, pool);
        this.urgentTasks = new UrgentTasks(this);
    }

    /** Sets what takes the frames of keys that bypass the ring, before any frame comes. */
    public void setBypass(Bypass taker) {
        bypass = taker;
    }

    /** Names the workers, before any frame comes. */
    public void setWorkers(List<? extends ShardWorker> all) {
        workers = all.toArray(ShardWorker[]::new);
    }

    // Transitions.

    /** Closes admission to all but those for whom a test says that they are handlers. */
    public void beginClosing(BooleanSupplier callerIsHandler) {
        synchronized (lock) {
            isHandler = callerIsHandler;
            signal(ShardFlags.CLOSING);
        }
    }

    /** Closes admission to all. A single-producer shard then needs {@link #beginDrain}. */
    public void close() {
        synchronized (lock) {
            signal(ShardFlags.CLOSED
                    | (producer == null ? ShardFlags.DRAINING : 0)
                    | (failure != null ? ShardFlags.HALTED : 0));
        }
    }

    /** Lets the workers stop at the tail. A {@link StoreDelay} has passed since the close. */
    public void beginDrain() {
        signal(ShardFlags.DRAINING);
    }

    /** Stops the workers after their current calls. */
    public void halt() {
        synchronized (lock) {
            signal(ShardFlags.CLOSED | ShardFlags.HALTED);
        }
    }

    /** Stops this shard, keeping its backlog. Returns false if it had failed already. */
    public boolean fail(Throwable cause) {
        synchronized (lock) {
            if (failure != null) {
                return false;
            }
            failure = cause;
            signal(ShardFlags.FAILED | (flags.has(ShardFlags.CLOSED) ? ShardFlags.HALTED : 0));
            return true;
        }
    }

    /** Lets a failed shard go on, with or without the frame that failed. Returns false if it has not failed. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written under the lock.
    public boolean reopen(boolean skip) {
        synchronized (lock) {
            if (failure == null) {
                return false;
            }
            if (fault != null || flags.has(ShardFlags.CLOSING | ShardFlags.CLOSED)) {
                throw new IllegalStateException(
                        this + " cannot be reopened, as "
                                + (fault != null
                                        ? "its failure may have left a step half done"
                                        : "its pool is shutting down")
                                + "; its backlog will be in the shutdown report",
                        failure);
            }
            skips.set(reopenings, skip);
            reopenings++;
            failure = null;
            flags.clear(ShardFlags.FAILED);
            wakeWorkers();
            return true;
        }
    }

    /** How often it has been reopened. */
    public int reopenings() {
        return reopenings;
    }

    /** Whether a frame is to be skipped, if it failed when the shard had been reopened so many times. */
    public boolean skipsFrameFailedAt(int reopened) {
        synchronized (lock) {
            return skips.get(reopened);
        }
    }

    /** Counts a key that has just been flagged as retired. The caller holds the key table's lock. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    public void countRetirement() {
        retirements++;
    }

    /** While this stays the same, no key of the shard has been retired. */
    public long retirements() {
        return retirements;
    }

    /** Refuses frames until {@link #liftQuarantine} has been called as often. */
    public void quarantine() {
        synchronized (lock) {
            quarantines++;
            signal(ShardFlags.QUARANTINED);
        }
    }

    public void liftQuarantine() {
        synchronized (lock) {
            if (--quarantines == 0) {
                flags.clear(ShardFlags.QUARANTINED);
                capacityListeners.check();
            }
        }
    }

    /** Runs a change of workers unless the shard has halted, and holds a failure back meanwhile. */
    public boolean unlessHalted(BooleanSupplier change) {
        synchronized (lock) {
            return !flags.has(ShardFlags.STOPPED) && change.getAsBoolean();
        }
    }

    /** Returns the memory to {@link #replaceRing} a ring with, or null if that is not needed. It may block. */
    public @Nullable ByteBuffer allocateInPlaceOf(Ring ring) {
        return ring == rings.current() && !flags.has(ShardFlags.CLOSED) ? memory.allocateRing(ring.capacity()) : null;
    }

    /** Sends producers, blocked ones too, to a fresh ring, unless they have left the old one already. */
    public void replaceRing(Ring old, @Nullable ByteBuffer fresh) {
        if (fresh != null && rings.replace(old, fresh)) {
            publication.followCurrentRing();
            signalRoom();
            wakeWorkers();
        }
    }

    /** Leaves the ring that an abandoned single producer may still write to. */
    private void evictProducer(Actor abandoned) {
        ShardRing ring = rings.current();
        if (ring.writer == abandoned) {
            replaceRing(ring, allocateInPlaceOf(ring));
        }
        fenceOff();
    }

    /** Has the workers step over a claim that an abandoned call has left open. It may block. */
    public void forfeit(ClaimRegistry.OpenClaim claim) {
        replaceRing(claim.ring(), allocateInPlaceOf(claim.ring()));
        fenceOff();
        rings.forfeit(claim.ring(), claim.position());
        wakeWorkers();
    }

    /** From here on, each commit of an abandoned call is either visible already or asks whether it came in time. */
    private void fenceOff() {
        flags.set(ShardFlags.EVICTED);
        StoreDelay.await(StoreDelay.begin());
    }

    /** Does {@link RingChain#advance}, and tells those whom it concerns. */
    public @Nullable ShardRing advance(ShardRing ring, RingReader reader) {
        ShardRing next = rings.advance(ring, reader);
        if (next != ring) {
            if (ring.spent) {
                claims.forgetSpentRings(index);
            }
            wakeWorkers();
        }
        return next;
    }

    private void signal(int bits) {
        if ((flags.get() & bits) != bits) {
            flags.set(bits);
            waiters.wakeAll();
            wakeWorkers();
        }
        capacityListeners.check();
    }

    // Signals.

    /** Wakes the workers, for something other than a frame that the caller has stored with a volatile write. */
    public void wakeWorkers() {
        wakeWorkers(false);
    }

    private void wakeWorkers(boolean forFrame) {
        boolean woken = false;
        for (ShardWorker worker : workers) {
            woken |= forFrame ? worker.wakeForFrame() : worker.wake();
        }
        if (woken) {
            counters.countWakeup();
        }
    }

    /** The producers' half of the handshake. */
    public void wakeSleepers() {
        if (flags.has(ShardFlags.SLEEPERS) && flags.clear(ShardFlags.SLEEPERS)) {
            wakeWorkers(true);
        }
    }

    void endNaps() {
        for (ShardWorker worker : workers) {
            worker.endNap();
        }
    }

    /** Wakes the first parked producer if it fits now, and calls back those who asked for that. */
    public void signalRoom() {
        if (flags.has(ShardFlags.ROOM_WANTED)) {
            VarHandle.fullFence();
            waiters.wakeFirst(rings.current());
            capacityListeners.check();
        }
    }

    /** Has parked producers check again whether they may wait. */
    public void wakeProducers() {
        if (flags.has(ShardFlags.WAITERS)) {
            waiters.wakeAll();
        }
    }

    // Admission.

    /** Throws if the shard takes no frames. */
    public void requireOpen() {
        int bits = flags.get();
        if ((bits & ShardFlags.CLOSED) != 0 || ((bits & ShardFlags.CLOSING) != 0 && !isHandler.getAsBoolean())) {
            throw refuse(RejectedException.Reason.CLOSED, "is closed");
        }
        Throwable cause = failure;
        if ((bits & ShardFlags.FAILED) != 0 && cause != null) {
            RejectedException refusal = refuse(RejectedException.Reason.SHARD_FAILED, "has failed: " + Text.of(cause));
            refusal.initCause(cause);
            throw refusal;
        }
        if ((bits & ShardFlags.QUARANTINED) != 0) {
            throw refuse(RejectedException.Reason.QUARANTINED, "is quarantined until its stalled call returns");
        }
    }

    /** On a single-producer shard, makes the caller the writer of the current ring, or throws if another owns it. */
    public void requireProducer() {
        while (producer != null && !rings.current().writer.isCurrent()) {
            producer.require();
            if (producer.ifOwner(rings::admit) && flags.has(ShardFlags.REPLACED)) {
                wakeWorkers();
            }
        }
    }

    /** Frees a single-producer shard that belongs to the caller. */
    void giveUpProducer() {
        if (producer != null && producer.owner().isCurrent()) {
            producer.ifOwner(owner -> rings.clearWriter());
            producer.giveUp();
        }
    }

    /** Says why a wait of the caller for room could never end, or returns null if it could. */
    @Nullable
    String whyCallerCannotWait() {
        for (ShardWorker worker : workers) {
            if (worker.isHeldUpByCaller()) {
                return "is full, and its worker runs on the thread that would wait for room;"
                        + " use trySubmit, or poll a threadless pool";
            }
        }
        Actor caller = Actor.currentWorker();
        if (caller != null && caller.isDeadlocked()) {
            return "is full, and its worker waits in turn for room that depends on this call; use trySubmit in one of them";
        }
        if (workers.length > 0 && workers[0].isStartWaitingForCaller()) {
            return "is full, and a factory cannot wait while the pool starts; submit from onStart";
        }
        return claims.callerHasOpenClaim(index)
                ? "is full behind this thread's own open claim; commit or abort it first"
                : null;
    }

    boolean isCallerAWorker() {
        return workers[0].isCallerOfItsPool();
    }

    /** Those who must act before there is room: the workers, and the owners of open claims. */
    public List<Actor> roomDependsOn() {
        return Stream.concat(
                        Arrays.stream(workers).map(ShardWorker::actor),
                        claims.openOn(index).stream().map(ClaimRegistry.OpenClaim::owner))
                .toList();
    }

    public RejectedException refuse(RejectedException.Reason reason, String why) {
        counters.countRejection(reason);
        return new RejectedException(reason, this + " " + why);
    }

    // Readings.

    public UrgentTasks urgentTasks() {
        return urgentTasks;
    }

    /** Only a pool with keys that bypass the ring has one. */
    public Bypass bypass() {
        return Objects.requireNonNull(bypass);
    }

    public ShardMemory memory() {
        return memory;
    }

    public @Nullable Throwable failure() {
        return failure;
    }

    public ShardMetrics.State state() {
        if (flags.has(ShardFlags.FAILED)) {
            return ShardMetrics.State.FAILED;
        }
        if (flags.has(ShardFlags.CLOSING | ShardFlags.CLOSED)) {
            return ShardMetrics.State.CLOSED;
        }
        return flags.has(ShardFlags.QUARANTINED) ? ShardMetrics.State.QUARANTINED : ShardMetrics.State.OPEN;
    }

    public String poolName() {
        return poolName;
    }

    public int index() {
        return index;
    }

    public ShardFlags flags() {
        return flags;
    }

    public RingChain rings() {
        return rings;
    }

    public ShardCounters counters() {
        return counters;
    }

    public Publication publication() {
        return publication;
    }

    public ClaimRegistry claims() {
        return claims;
    }

    boolean isScratch() {
        return scratch;
    }

    CapacityListeners capacityListeners() {
        return capacityListeners;
    }

    WaitQueue waiters() {
        return waiters;
    }

    @Override
    public String toString() {
        return "shard " + index + " of pool " + poolName;
    }
}
