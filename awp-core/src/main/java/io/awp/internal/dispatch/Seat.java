package io.awp.internal.dispatch;

import io.awp.WorkerMetrics;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.config.Pinning;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardWorker;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A worker's place among the threads. It changes under the {@link WorkerGroup}'s lock, and any thread may read it. */
public final class Seat implements ShardWorker {
    private static final int NO_THREAD = -1;

    private final WorkerGroup group;
    private final Worker worker;

    /** It is null once the worker has stopped, until it is restarted. */
    private volatile @Nullable EventLoop loop;

    private volatile int thread;

    /** The thread that it was last put on by choice, rather than by a rescue. */
    private volatile int home;

    private volatile int destination = NO_THREAD;
    private volatile int cpu = Pinning.UNPINNED;

    Seat(WorkerGroup group, Worker worker, int firstThread) {
        this.group = group;
        this.worker = worker;
        this.thread = firstThread;
        this.home = firstThread;
    }

    /** Puts the worker on a loop, or with null on none. It allocates nothing, so it cannot stop half way. */
    void moveTo(@Nullable EventLoop target) {
        EventLoop source = loop;
        if (source != null) {
            source.countMembers(-1);
        }
        if (target != null) {
            target.countMembers(1);
            thread = target.slot();
            destination = destination == thread ? NO_THREAD : destination;
        }
        loop = target;
    }

    /** Sets the thread that it is to move to. */
    void headFor(int target) {
        destination = target;
    }

    void setHome(int target) {
        home = target;
    }

    void stay() {
        destination = NO_THREAD;
    }

    void setCpu(int pinnedTo) {
        cpu = pinnedTo;
    }

    boolean isMoving() {
        return destination != NO_THREAD;
    }

    /** The thread that it is on, or on its way to. */
    public int nextThread() {
        int target = destination;
        return target == NO_THREAD ? thread : target;
    }

    @Override
    public boolean wake() {
        EventLoop runner = loop;
        return runner != null && runner.idler().wake();
    }

    @Override
    public boolean wakeForFrame() {
        EventLoop runner = loop;
        return runner != null && runner.idler().wakeForFrame();
    }

    @Override
    public void endNap() {
        EventLoop runner = loop;
        if (runner != null) {
            runner.idler().endNap();
        }
    }

    /** Unparks its thread if that is parked though a frame waits. It is the last resort behind {@link Shard}'s handshake. */
    public void wakeIfOverlooked() {
        EventLoop runner = loop;
        if (runner != null && runner.isParked()) {
            Ring ring = worker.shard().rings().first();
            long cursor = ring.cursor();
            if (cursor < ring.tail() && Header.isReady(ring.word(cursor))) {
                LockSupport.unpark(runner.thread());
            }
        }
    }

    @Override
    public boolean isHeldUpByCaller() {
        if (Actor.currentWorker() instanceof WorkerInstance own && own.worker() == worker && own.isIsolated()) {
            return true;
        }
        EventLoop runner = loop;
        if (runner == null || runner.thread() != Thread.currentThread()) {
            return false;
        }
        // The supervisor would move it away from another worker's call.
        Actor caller = Actor.currentWorker();
        PoolConfig config = group.context().config();
        return config.threadless() || !config.supervision().enabled() || caller == null || caller == worker.instance();
    }

    @Override
    public boolean isStartWaitingForCaller() {
        return Actor.currentWorker() instanceof WorkerInstance caller
                && caller.worker().seat().group == group
                && !caller.isReplacement()
                && (!caller.isPrepared() || caller.worker().isCatchingUp());
    }

    @Override
    public boolean isCallerOfItsPool() {
        return group.isCalling();
    }

    @Override
    public Actor actor() {
        return worker.instance();
    }

    public WorkerMetrics.State state() {
        EventLoop runner = loop;
        if (runner == null || worker.instance().isAbandoned()) {
            return WorkerMetrics.State.STOPPED;
        }
        if (CallState.isCallOf(runner.monitor().ticket(), worker.index())) {
            return runner.monitor().isStalled() ? WorkerMetrics.State.STALLED : WorkerMetrics.State.BUSY;
        }
        if (runner.isParked()) {
            return WorkerMetrics.State.PARKED;
        }
        boolean backlog = !runner.isThreadless() && worker.shard().rings().depthBytes() > 0;
        return backlog ? WorkerMetrics.State.BUSY : WorkerMetrics.State.IDLE;
    }

    public @Nullable EventLoop loop() {
        return loop;
    }

    WorkerGroup group() {
        return group;
    }

    public int thread() {
        return thread;
    }

    public int home() {
        return home;
    }

    public int cpu() {
        return cpu;
    }
}
