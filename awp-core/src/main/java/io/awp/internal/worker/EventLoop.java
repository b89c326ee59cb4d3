package io.awp.internal.worker;

import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.config.Pinning;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a set of workers their turns, round robin. It runs on a {@link WorkerThread}, or on whoever polls a threadless pool.
 *
 * <p>The {@link WorkerGroup} changes the set under its lock, and raises a flag. The loop looks at that flag after every
 * turn, and takes the lock to catch up. A worker leaves either in that step, on this thread, or while this thread is held
 * in another worker's call. So it runs on one thread at a time, and the lock orders its last turn here before its first
 * turn there.
 */
public final class EventLoop extends Padded {
    private static final VarHandle BUSY_NANOS = Handles.field(MethodHandles.lookup(), "busyNanos", long.class);

    /** The last reading of the clock. All time since then will be charged to the next worker that has work. */
    private long now = System.nanoTime();

    private volatile long busyNanos;
    private long agentWork;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    final CallState calls;
    final Idler idler;
    private final WorkerGroup group;
    private final boolean threadless;

    /** The index of the thread that it runs on. */
    final int slot;

    // Guarded by the group's lock.
    final ArrayList<Worker> members = new ArrayList<>();
    volatile boolean closed;
    private volatile boolean changed = true;

    /** The instances that its thread must stop once its call, which was given up on, returns. */
    volatile List<WorkerInstance> abandoned = List.of();

    // Only the loop's thread uses the rest.
    private FrameDispatcher[] dispatchers = {};
    private int count;
    private boolean unprepared;
    private int batchLimit = WorkerTurns.MAX_BATCH;

    /** Where a pass begins, so that a handler that keeps throwing out of a threadless pool cannot starve the others. */
    private int first;

    private @Nullable RuntimeException setUpFailure;
    int cpu = Pinning.UNPINNED;

    @SuppressWarnings("NullAway") // The idler only keeps the reference.
    EventLoop(WorkerGroup group, int slot, Thread thread) {
        this.group = group;
        this.slot = slot;
        this.threadless = group.context().config().threadless();
        this.calls = new CallState(thread, threadless);
        this.idler = new Idler(this, group.context().config(), group.threadsPerCore(), group.wakeUps);
    }

    /** Returns once it has no workers left and will get none. */
    void run() {
        while (!changed || group.refresh(this)) {
            int work = pass();
            if (work > 0) {
                idler.worked(work);
            } else if (!changed) {
                idler.idle();
            }
        }
    }

    /**
     * One pass on the calling thread, for a threadless pool. Returns the work that the agents reported.
     *
     * @param oneRecordEach asked before each turn; if it says so, the turn takes one record at most
     */
    public int poll(BooleanSupplier oneRecordEach) {
        if (changed && !group.refresh(this)) {
            return 0;
        }
        readClock();
        agentWork = 0;
        for (int turns = count; turns > 0; turns--) {
            FrameDispatcher dispatcher = dispatchers[first % count];
            first = (first + 1) % count;
            batchLimit = oneRecordEach.getAsBoolean() ? 1 : WorkerTurns.MAX_BATCH;
            turn(dispatcher);
        }
        return (int) agentWork;
    }

    /** Makes and starts each worker's handler on the calling thread, for a threadless pool. */
    public void startOnCaller() {
        group.refresh(this);
        for (int i = 0; i < count; i++) {
            while (!dispatchers[i].instance.isRunning()) {
                turn(dispatchers[i]);
            }
        }
    }

    private int pass() {
        if (unprepared) {
            return prepareAll();
        }
        FrameDispatcher[] dispatchers = this.dispatchers;
        int work = 0;
        for (int i = 0; i < count; i++) {
            FrameDispatcher dispatcher = dispatchers[i];
            if (dispatcher.isDue()) {
                work += turn(dispatcher);
                if (changed) {
                    break;
                }
                if (dispatchers[i] != dispatcher) {
                    // It has stopped, and the next has taken its place.
                    i--;
                }
            }
        }
        return work;
    }

    /** All factories run before any start hook, as the pool's start waits for the former alone. */
    private int prepareAll() {
        for (int i = 0; i < count && !changed; i++) {
            if (!dispatchers[i].instance.isPrepared()) {
                turn(dispatchers[i]);
            }
        }
        unprepared = false;
        return 0;
    }

    private int turn(FrameDispatcher dispatcher) {
        int work = dispatcher.instance.takeTurn(this);
        if (work > 0) {
            charge(dispatcher);
        }
        return work;
    }

    /** Catches up with the members. The caller is the loop's thread, and holds the group's lock. */
    void adoptMembers() {
        if (dispatchers.length < members.size()) {
            dispatchers = new FrameDispatcher[members.size()];
        }
        Arrays.fill(dispatchers, null);
        count = 0;
        for (int i = 0; i < members.size(); i++) {
            Worker worker = members.get(i);
            if (group.isInTransit(worker)) {
                continue;
            }
            worker.cpu = cpu;
            worker.instance.attach(calls);
            dispatchers[count++] = worker.instance.dispatcher;
            unprepared |= !worker.instance.isPrepared();
        }
        idler.membersChanged();
        changed = false;
    }

    /**
     * Catches up with the loss of one member, under the same conditions. Adopting all the others again would make a shutdown
     * quadratic in the workers of a thread.
     */
    void drop(FrameDispatcher stopped) {
        if (changed || closed || unprepared || threadless) {
            markChanged();
            return;
        }
        int at = 0;
        while (dispatchers[at] != stopped) {
            at++;
        }
        count--;
        System.arraycopy(dispatchers, at + 1, dispatchers, at, count - at);
        dispatchers[count] = null;
    }

    void markChanged() {
        changed = true;
        idler.wake();
    }

    boolean hasChanged() {
        return changed;
    }

    /** Reads the clock, and counts the time since the last reading as a worker's. */
    long charge(FrameDispatcher dispatcher) {
        long before = now;
        long nanos = readClock() - before;
        dispatcher.addBusyNanos(nanos);
        BUSY_NANOS.setOpaque(this, (long) BUSY_NANOS.get(this) + nanos);
        return now;
    }

    /** Reads the clock, and counts the time since the last reading as idle. */
    long readClock() {
        now = System.nanoTime();
        return now;
    }

    long now() {
        return now;
    }

    void countAgentWork(int work) {
        agentWork += work;
    }

    /** Whether a worker's turn keeps others waiting. A threadless pool leaves that to its caller. */
    boolean isShared() {
        return count > 1 && !threadless;
    }

    int batchLimit() {
        return batchLimit;
    }

    int count() {
        return count;
    }

    FrameDispatcher dispatcher(int index) {
        return dispatchers[index];
    }

    void failSetUp(RuntimeException cause) {
        setUpFailure = cause;
    }

    /** Throws what kept the thread from being pinned or from getting its idle strategy. */
    void requireSetUp() {
        if (setUpFailure != null) {
            throw setUpFailure;
        }
    }

    /** The instance whose call the thread is in, if any. Only that thread may ask. */
    @Nullable
    WorkerInstance runningInstance() {
        int index = CallState.worker(calls.ticket());
        if (index == CallState.NO_WORKER) {
            return null;
        }
        // Read first: a replacement is installed only after the old instance has been listed as abandoned.
        WorkerInstance latest = group.workers().get(index).instance;
        List<WorkerInstance> given = abandoned;
        for (int i = 0; i < given.size(); i++) {
            if (given.get(i).index() == index) {
                return given.get(i);
            }
        }
        return latest;
    }

    /** Makes the calling thread the one that runs a threadless pool. */
    public void moveToCaller() {
        if (calls.thread() != Thread.currentThread()) {
            calls.moveTo(Thread.currentThread());
        }
    }

    public Thread thread() {
        return calls.thread();
    }

    public CallMonitor monitor() {
        return calls.monitor();
    }

    public int slot() {
        return slot;
    }

    /** Whether it will run no worker again. */
    public boolean isClosed() {
        return closed;
    }

    public boolean isParked() {
        long ticket = monitor().ticket();
        return ticket != CallState.NONE && CallState.activity(ticket) == Activity.PARK;
    }

    public List<WorkerInstance> abandoned() {
        return abandoned;
    }

    long busyNanos() {
        return busyNanos;
    }
}
