package io.awp.internal.shard;

import io.awp.RejectedException;
import io.awp.RejectedException.Reason;
import io.awp.RingMode;
import io.awp.ShardMetrics;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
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
    private final RingChain rings;
    private final AtomicReferenceArray<@Nullable Thread> workers;
    private volatile @Nullable Throwable failure;

    public Shard(String poolName, int index, RingMode mode, int capacity, int workerCount) {
        this.poolName = poolName;
        this.index = index;
        this.rings = new RingChain(lock, gate, mode, capacity);
        this.workers = new AtomicReferenceArray<>(workerCount);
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

    WaitQueue waiters() {
        return waiters;
    }

    /** Names the thread that now serves one of the shard's seats. */
    public void seat(int seat, Thread thread) {
        workers.set(seat, thread);
    }

    boolean isWorker(Thread thread) {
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
            for (int i = 0; i < workers.length(); i++) {
                LockSupport.unpark(workers.get(i));
            }
        }
    }

    /** Wakes the first parked producer if it fits now. */
    public void wakeProducer() {
        if (gate.has(Gate.WAITERS)) {
            waiters.wakeFirst(rings.current());
        }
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

    private void signal(int bits) {
        synchronized (lock) {
            gate.set(bits);
        }
        waiters.wakeAll();
        wakeWorkers();
    }

    public @Nullable Throwable failure() {
        return failure;
    }

    public ShardMetrics.State state() {
        if (gate.has(Gate.FAILED)) {
            return ShardMetrics.State.FAILED;
        }
        return gate.has(Gate.CLOSED) ? ShardMetrics.State.CLOSED : ShardMetrics.State.OPEN;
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
    }

    RejectedException refuse(Reason reason, String why) {
        return new RejectedException(reason, this + " " + why);
    }

    @Override
    public String toString() {
        return "shard " + index + " of pool " + poolName;
    }
}
