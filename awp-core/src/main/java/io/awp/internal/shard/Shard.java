package io.awp.internal.shard;

import io.awp.RejectedException;
import io.awp.RejectedException.Reason;
import io.awp.RingMode;
import io.awp.ShardMetrics;
import io.awp.Timing;
import io.awp.internal.ring.Ring;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The state that a shard's producers and workers share, and the signals between them.
 *
 * <p><b>Park against wake.</b> A worker sets {@link Gate#SLEEPERS}, fences, looks for work once more, and parks. Whoever
 * makes work stores it, fences, and reads the gate. One of them sees the other, so no timer is needed. The waker that
 * clears the bit unparks all of the shard's workers, and the others skip the system call.
 */
public final class Shard {
    private final String poolName;
    private final int index;

    /** Guards the cold paths. It is never held during a call into user code, or while parked. */
    private final Object lock = new Object();

    private final Gate gate = new Gate();
    private final WaitQueue waiters = new WaitQueue(gate);
    private final ShardCounters counters = new ShardCounters();
    private final RingChain rings;
    private final RoomWatch roomWatch;
    private final AtomicReferenceArray<@Nullable Thread> workers;
    private volatile @Nullable Throwable failure;
    private volatile Predicate<Thread> awaitedByStart = thread -> false;

    /** Stalled calls that keep the shard in quarantine. */
    private int quarantines;

    public Shard(String poolName, int index, RingMode mode, int capacity, Timing timing, int workerCount) {
        this.poolName = poolName;
        this.index = index;
        this.rings = new RingChain(lock, gate, mode, capacity, timing);
        this.roomWatch = new RoomWatch(gate, rings);
        this.workers = new AtomicReferenceArray<>(workerCount);
    }

    public String poolName() {
        return poolName;
    }

    public int index() {
        return index;
    }

    public Object lock() {
        return lock;
    }

    public Gate gate() {
        return gate;
    }

    public RingChain rings() {
        return rings;
    }

    public ShardCounters counters() {
        return counters;
    }

    RoomWatch roomWatch() {
        return roomWatch;
    }

    WaitQueue waiters() {
        return waiters;
    }

    /** Names the thread that now serves one of the shard's seats. */
    public void seat(int seat, Thread thread) {
        workers.set(seat, thread);
    }

    /** Names the threads that the pool's start is waiting for. No supervisor runs yet to end a wait of theirs. */
    public void startAwaits(Predicate<Thread> threads) {
        awaitedByStart = threads;
    }

    boolean isAwaitedByStart(Thread thread) {
        return awaitedByStart.test(thread);
    }

    public boolean isWorker(Thread thread) {
        for (int i = 0; i < workers.length(); i++) {
            if (workers.get(i) == thread) {
                return true;
            }
        }
        return false;
    }

    /** Wakes parked workers. The caller has stored their work with a volatile write or a fence. */
    public void wakeWorkers() {
        if (gate.has(Gate.SLEEPERS) && gate.clear(Gate.SLEEPERS)) {
            counters.countWakeup();
            for (int i = 0; i < workers.length(); i++) {
                LockSupport.unpark(workers.get(i));
            }
        }
    }

    /** Wakes the first parked producer if it fits now, and calls back those who asked for that. */
    public void wakeProducer() {
        if (gate.has(Gate.WAITERS)) {
            waiters.wakeFirst(rings.current());
        }
        roomWatch.check();
    }

    /** Closes admission. */
    public void close() {
        signal(Gate.CLOSED);
    }

    /** Closes admission, and stops the workers after their current calls. */
    public void halt() {
        signal(Gate.CLOSED | Gate.HALTED);
    }

    /** Stops this shard for good, keeping its backlog. Returns false if it had failed already. */
    public boolean fail(Throwable cause) {
        synchronized (lock) {
            if (failure != null) {
                return false;
            }
            failure = cause;
            signal(Gate.FAILED | Gate.HALTED);
            return true;
        }
    }

    /** Refuses frames until {@link #liftQuarantine} has been called as often. The caller holds the lock. */
    public void quarantine() {
        quarantines++;
        signal(Gate.QUARANTINED);
    }

    /** The caller holds the lock. */
    public void liftQuarantine() {
        if (--quarantines == 0) {
            gate.clear(Gate.QUARANTINED);
            roomWatch.check();
        }
    }

    /** Sends producers, blocked ones too, to a fresh ring. The caller holds the lock. */
    public void switchTo(Ring fresh) {
        if (!gate.has(Gate.CLOSED)) {
            rings.append(fresh);
            wakeProducer();
            wakeWorkers();
        }
    }

    private void signal(int bits) {
        synchronized (lock) {
            gate.set(bits);
        }
        waiters.wakeAll();
        roomWatch.check();
        wakeWorkers();
    }

    public @Nullable Throwable failure() {
        return failure;
    }

    public ShardMetrics.State state() {
        if (gate.has(Gate.FAILED)) {
            return ShardMetrics.State.FAILED;
        }
        if (gate.has(Gate.CLOSED)) {
            return ShardMetrics.State.CLOSED;
        }
        return gate.has(Gate.QUARANTINED) ? ShardMetrics.State.QUARANTINED : ShardMetrics.State.OPEN;
    }

    /** Throws if the shard takes no frames. */
    public void requireOpen() {
        int bits = gate.get();
        if ((bits & Gate.CLOSED) != 0) {
            throw refuse(Reason.CLOSED, "is closed");
        }
        if ((bits & Gate.FAILED) != 0) {
            RejectedException refusal = refuse(Reason.SHARD_FAILED, "has failed: " + failure);
            refusal.initCause(failure);
            throw refusal;
        }
        if ((bits & Gate.QUARANTINED) != 0) {
            throw refuse(Reason.QUARANTINED, "is quarantined until its stalled call returns");
        }
    }

    RejectedException refuse(Reason reason, String why) {
        counters.countRejection(reason);
        return new RejectedException(reason, this + " " + why);
    }

    @Override
    public String toString() {
        return "shard " + index + " of pool " + poolName;
    }
}
