package io.awp.internal.dispatch;

import io.awp.WaitStrategy;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.Waiting;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link EventLoop}'s thread does between passes, by the pool's {@link WaitStrategy}.
 *
 * <p>A parking thread that runs dry spins briefly, and then parks until a producer wakes it: see {@link Shard} for that
 * handshake. A wake-up costs the producer a system call, which is worth it only while frames are few. With a core for each
 * thread, the spin bridges the gaps of heavy traffic. Without, spinning would take the core from a thread that has work, so
 * the thread naps instead, as its {@link NapPolicy} says.
 */
final class Idler {
    private static final long SPIN_NANOS = 20_000;
    private static final long SHARED_CORE_SPIN_NANOS = 2_000;
    private static final long RECHECK_NANOS = 1_000_000;

    private static final int AWAKE = 0;
    private static final int PARKED = 1;
    private static final int NAPPING = 2;

    private final EventLoop loop;
    private final Waiting.Kind kind;
    private final long spinNanos;
    private final @Nullable NapPolicy naps;
    private final @Nullable Pacer pacer;
    private final WakeUpLoad wakeUps;
    private final AtomicInteger sleep = new AtomicInteger();
    private @Nullable IdleStrategy strategy;

    /** Whether the last pass found work. */
    private boolean busy = true;

    private long ranDryAt;
    private boolean pauses;

    /** Whether a commit may have missed the flags that were last set. */
    private boolean mustRecheck;

    Idler(EventLoop loop, PoolConfig config, int threadsPerCore, WakeUpLoad wakeUps) {
        this.loop = loop;
        this.wakeUps = wakeUps;
        this.kind = config.threading().waiting().kind();
        this.spinNanos = threadsPerCore > 1 ? SHARED_CORE_SPIN_NANOS : SPIN_NANOS;
        this.naps = threadsPerCore > 1 && kind == Waiting.Kind.PARKING ? new NapPolicy(threadsPerCore, wakeUps) : null;
        // A pause would keep an agent from its socket.
        this.pacer = naps == null && config.callbacks().agents() == null
                ? new Pacer(config.rings().capacity())
                : null;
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
        if (pacer != null) {
            pacer.afterPass(loop, frames);
        } else if (naps != null) {
            naps.countPass(frames);
        }
    }

    /** Follows a pass that found none. Returns whether it has only spun for a moment. */
    boolean idle() {
        boolean justRanDry = busy;
        if (justRanDry) {
            busy = false;
            mustRecheck = true;
            ranDryAt = loop.now();
        }
        long napNanos = naps == null ? 0 : naps.nextNap(loop.now());
        if (loop.count() == 0) {
            park();
        } else if (strategy != null) {
            callStrategy(strategy, justRanDry);
        } else if (napNanos > 0) {
            nap(napNanos);
        } else if (kind == Waiting.Kind.BUSY_SPIN || loop.now() - ranDryAt < spinNanos) {
            // A pause or a reading of the clock, in turn: both in every pass would delay the next frame.
            pauses = !pauses;
            if (pauses) {
                Thread.onSpinWait();
            } else {
                loop.readClock();
            }
            return true;
        } else if (kind == Waiting.Kind.YIELDING) {
            loop.releaseFinished();
            Thread.yield();
        } else {
            park();
        }
        loop.readClock();
        return false;
    }

    private void callStrategy(IdleStrategy custom, boolean afresh) {
        loop.releaseFinished();
        Invoker first = loop.worker(0).invoker();
        Throwable thrown = null;
        long ticket = loop.calls().enter(CallState.call(Activity.IDLE, CallState.NO_WORKER));
        try {
            if (afresh) {
                custom.reset();
            }
            custom.idle();
        } catch (Throwable t) {
            thrown = t;
        }
        loop.calls().leave(ticket);
        if (thrown != null) {
            first.hookFailed(Activity.IDLE, null, thrown);
        }
    }

    /** Sleeps without telling the producers. A full ring or anything but a frame still wakes it. */
    private void nap(long nanos) {
        sleep.set(NAPPING);
        sleepUnlessDue(nanos);
    }

    private void park() {
        sleep.set(PARKED);
        boolean commitMayBeUnderWay = false;
        for (int i = 0; i < loop.count(); i++) {
            Worker worker = loop.worker(i);
            ShardFlags flags = worker.shard().flags();
            if (!flags.has(ShardFlags.SLEEPERS)) {
                flags.set(ShardFlags.SLEEPERS);
                mustRecheck = true;
            }
            Ring ring = worker.ring().ring();
            commitMayBeUnderWay |=
                    !ring.isMultiProducer() || ring.tail() > worker.ring().position();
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
            loop.releaseFinished();
            // Orders the flags, and the last release of room, before the looks below.
            VarHandle.fullFence();
            long nanos = loop.hasChanged() ? 0 : mostNanos;
            for (int i = 0; i < loop.count() && nanos > 0; i++) {
                Worker worker = loop.worker(i);
                worker.shard().signalRoom();
                nanos = Math.min(nanos, worker.nanosUntilDue(loop.now()));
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
            loop.worker(i).counters().countPark();
        }
        long ticket = loop.calls().enter(CallState.call(Activity.PARK, CallState.NO_WORKER));
        if (nanos == PoolConfig.NEVER) {
            LockSupport.park(this);
        } else {
            LockSupport.parkNanos(this, nanos);
        }
        loop.calls().leave(ticket);
    }

    /** Any thread may call it, after a volatile write of the reason. Returns whether the thread was asleep. */
    boolean wake() {
        return sleep.get() != AWAKE && unpark(sleep.getAndSet(AWAKE) != AWAKE);
    }

    /** The same, for a producer. A nap goes on, as the flag that it saw may be from an earlier park. */
    boolean wakeForFrame() {
        if (sleep.get() != PARKED) {
            return false;
        }
        long began = naps == null ? 0 : System.nanoTime();
        boolean woken = unpark(sleep.compareAndSet(PARKED, AWAKE));
        if (woken && naps != null) {
            wakeUps.count(began, System.nanoTime());
        }
        return woken;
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
