package io.awp.internal.worker;

import io.awp.WaitStrategy;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.Waiting;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link EventLoop}'s thread does when it has no work, by the pool's {@link WaitStrategy}.
 *
 * <p><b>Parking</b> adapts to the load. A thread that runs dry spins briefly, and then parks until a producer wakes it:
 * see {@link Shard} for that handshake. A wake-up costs the producer a system call, which is worth it only while frames
 * are few. With a core for each thread, the spin bridges the gaps of heavy traffic. Without, spinning would take the core
 * from a thread that has work, so after a dense run of frames the thread naps unannounced instead.
 *
 * <p><b>Pacing</b> keeps a thread off the heels of a saturating producer. Close behind, it and its prefetcher take away
 * the cache lines that the producer is about to write, which slows the producer enough for it to stay there. A short
 * pause restores the distance.
 */
final class Idler {
    private static final long SPIN_NANOS = Long.getLong("spin", 20_000);
    private static final long CROWDED_SPIN_NANOS = Long.getLong("cspin", 2_000);
    private static final long RECHECK_NANOS = 1_000_000;

    /** A run of at least this many frames is dense, if they came at least this often. */
    private static final int DENSE_FRAMES = 8;

    private static final long DENSE_GAP_NANOS = 10_000;
    private static final long MIN_NAP_NANOS = Long.getLong("minnap", 125_000);
    private static final long MAX_NAP_NANOS = Long.getLong("maxnap", 500_000);

    /** A producer saturates if it sends this many frames at least this often. */
    private static final int SATURATED_FRAMES = 128;

    private static final long SATURATED_GAP_NANOS = 400;

    /** A pass that finds fewer frames than this for each worker is close behind. */
    private static final int CLOSE_FRAMES = Integer.getInteger("close", 32);

    private static final long PACE_NANOS = Long.getLong("pace", 4_000);

    private static final int AWAKE = 0;
    private static final int PARKED = 1;
    private static final int NAPPING = 2;

    private final EventLoop loop;
    private final PoolContext context;
    private final Waiting.Kind kind;
    private final boolean crowded;
    private final boolean paced;
    private final AtomicInteger sleep = new AtomicInteger();
    private @Nullable IdleStrategy strategy;

    /** Whether the last pass found work. */
    private boolean busy = true;

    private long ranDryAt;
    private long framesSinceDry;
    private long napNanos = MIN_NAP_NANOS;
    private long pacedAt;
    private long framesSincePaced;

    /** Whether a commit may have missed the flags that were last set. */
    private boolean mustRecheck;

    Idler(EventLoop loop, WorkerGroup group) {
        this.loop = loop;
        this.context = group.context();
        this.kind = context.config().threading().waiting().kind();
        this.crowded = group.isCrowded();
        this.paced = context.config().callbacks().agents() == null && !(crowded && kind == Waiting.Kind.PARKING);
    }

    void setStrategy(IdleStrategy made) {
        strategy = made;
    }

    void membersChanged() {
        mustRecheck = true;
    }

    /** Follows a pass that found work. */
    void worked(int frames) {
        busy = true;
        framesSinceDry += frames;
        framesSincePaced += frames;
        if (framesSincePaced >= SATURATED_FRAMES && paced) {
            long now = loop.now();
            if (frames < CLOSE_FRAMES * loop.count() && now - pacedAt < framesSincePaced * SATURATED_GAP_NANOS) {
                while (loop.readClock() - now < PACE_NANOS) {
                    Thread.onSpinWait();
                }
            }
            pacedAt = now;
            framesSincePaced = 0;
        }
    }

    /** Follows a pass that found none. */
    void idle() {
        boolean justRanDry = busy;
        boolean dense = false;
        if (justRanDry) {
            dense = framesSinceDry >= DENSE_FRAMES && loop.now() - ranDryAt < framesSinceDry * DENSE_GAP_NANOS;
            busy = false;
            mustRecheck = true;
            ranDryAt = loop.now();
            framesSinceDry = 0;
        }
        long dryNanos = loop.now() - ranDryAt;
        if (loop.count() == 0) {
            park();
        } else if (strategy != null) {
            callStrategy(strategy, justRanDry);
        } else if (kind == Waiting.Kind.BUSY_SPIN) {
            Thread.onSpinWait();
        } else if (dense && crowded && kind == Waiting.Kind.PARKING) {
            nap();
        } else if (dryNanos < (crowded ? CROWDED_SPIN_NANOS : SPIN_NANOS)) {
            Thread.onSpinWait();
        } else if (kind == Waiting.Kind.YIELDING) {
            Thread.yield();
        } else {
            napNanos = MIN_NAP_NANOS;
            park();
        }
        loop.readClock();
    }

    private void callStrategy(IdleStrategy custom, boolean afresh) {
        long ticket = loop.calls.enter(CallState.call(Activity.IDLE, CallState.NO_WORKER));
        try {
            if (afresh) {
                custom.reset();
            }
            custom.idle();
        } catch (Throwable t) {
            WorkerInstance first = loop.dispatcher(0).instance;
            first.leave(loop.calls, ticket, t);
            return;
        }
        loop.calls.leave(ticket);
    }

    /** Sleeps without telling the producers. A full ring or anything but a frame still wakes it. */
    private void nap() {
        sleep.set(NAPPING);
        sleepUnlessDue(napNanos);
        napNanos = Math.min(MAX_NAP_NANOS, 2 * napNanos);
    }

    private void park() {
        sleep.set(PARKED);
        boolean commitMayBeUnderWay = false;
        for (int i = 0; i < loop.count(); i++) {
            FrameDispatcher dispatcher = loop.dispatcher(i);
            ShardFlags flags = dispatcher.instance.worker.shard().flags();
            if (!flags.has(ShardFlags.SLEEPERS)) {
                flags.set(ShardFlags.SLEEPERS);
                mustRecheck = true;
            }
            Ring ring = dispatcher.ring();
            commitMayBeUnderWay |= !ring.isMultiProducer() || ring.tail() > dispatcher.position();
        }
        boolean timed = mustRecheck && commitMayBeUnderWay;
        long began = loop.now();
        sleepUnlessDue(timed ? RECHECK_NANOS : PoolConfig.NEVER);
        if (timed && loop.readClock() - began >= RECHECK_NANOS) {
            mustRecheck = false;
        }
    }

    private void sleepUnlessDue(long mostNanos) {
        try {
            // Orders the flags, and the last release of room, before the looks below.
            VarHandle.fullFence();
            long nanos = loop.hasChanged() ? 0 : mostNanos;
            for (int i = 0; i < loop.count() && nanos > 0; i++) {
                WorkerInstance instance = loop.dispatcher(i).instance;
                instance.worker.shard().signalRoom();
                nanos = instance.hasWork() ? 0 : Math.min(nanos, instance.nanosUntilDue(loop.now()));
            }
            if (nanos > 0) {
                sleepFor(nanos);
            }
        } finally {
            sleep.setRelease(AWAKE);
        }
    }

    private void sleepFor(long nanos) {
        for (int i = 0; i < loop.count(); i++) {
            loop.dispatcher(i).instance.worker.counters().countPark();
        }
        long ticket = loop.calls.enter(CallState.call(Activity.PARK, CallState.NO_WORKER));
        if (nanos == PoolConfig.NEVER) {
            LockSupport.park(this);
        } else {
            LockSupport.parkNanos(this, nanos);
        }
        loop.calls.leave(ticket);
    }

    /** Any thread may call it, after a volatile write of the reason. Returns whether the thread was asleep. */
    boolean wake() {
        return sleep.get() != AWAKE && unpark(sleep.getAndSet(AWAKE) != AWAKE);
    }

    void endNap() {
        unpark(sleep.get() == NAPPING && sleep.compareAndSet(NAPPING, AWAKE));
    }

    private boolean unpark(boolean asleep) {
        if (asleep) {
            LockSupport.unpark(loop.thread());
        }
        return asleep;
    }
}
