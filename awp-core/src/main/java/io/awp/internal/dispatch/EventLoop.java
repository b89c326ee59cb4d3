package io.awp.internal.dispatch;

import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.config.Pinning;
import io.awp.internal.event.Activity;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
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

    /** One pass in this many gives back all finished ring space, and looks at more than the rings. */
    private static final int TIDY_PASSES = 64;

    /** The last reading of the clock. All time since then will be charged to the next worker that has work. */
    private long now = System.nanoTime();

    private volatile long busyNanos;
    private long agentWork;

    /** The most work that one worker did in the last pass. */
    private long longestTurn;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private final CallState calls;
    private final Idler idler;
    private final WorkerGroup group;
    private final boolean threadless;

    /** The index of the thread that it runs on. */
    private final int slot;

    // These change under the group's lock.
    private volatile int members;
    private volatile boolean closed;
    private volatile boolean changed = true;

    /** The instances that its thread must stop once its call, which was given up on, returns. */
    private volatile List<WorkerInstance> abandoned = List.of();

    // Only the loop's thread uses the rest.
    private Worker[] workers = {};
    private RingSource[] rings = {};
    private int count;
    private boolean unprepared;

    /** Whether a look at the rings is enough for each of its workers, as of the last whole pass. */
    private boolean ringsAlone;

    private int batchLimit = Worker.MAX_BATCH;

    /** Where a pass begins, so that a handler that keeps throwing out of a threadless pool cannot starve the others. */
    private int first;

    private @Nullable RuntimeException setUpFailure;
    private int cpu = Pinning.UNPINNED;

    @SuppressWarnings("NullAway") // The idler only keeps the reference.
    EventLoop(WorkerGroup group, int slot, Thread thread) {
        this.group = group;
        this.slot = slot;
        this.threadless = group.context().config().threadless();
        this.calls = new CallState(thread, threadless);
        this.idler = new Idler(this, group.context().config(), group.threadsPerCore(), group.wakeUps());
    }

    /** Returns once it has no workers left and will get none. */
    void run() {
        boolean spinning = false;
        for (int passes = 0; !changed || group.refresh(this); passes++) {
            boolean tidy = passes % TIDY_PASSES == 0;
            longestTurn = 0;
            int work = spinning && ringsAlone && !tidy ? passOverRings() : pass();
            if (tidy && !changed) {
                releaseFinished();
            }
            if (work > 0) {
                idler.worked(work);
            }
            spinning = work == 0 && !changed && idler.idle();
        }
    }

    /** The pass of a thread that is spinning. It is as short as can be, because a frame that comes must wait for it. */
    private int passOverRings() {
        RingSource[] own = rings;
        for (int i = 0; i < count; i++) {
            if (own[i].hasWork()) {
                int work = turn(workers[i]);
                // A worker that cannot take its frame must not hide the later ones.
                ringsAlone = work > 0;
                return work;
            }
        }
        return 0;
    }

    private int pass() {
        if (unprepared) {
            return prepareAll();
        }
        Worker[] own = workers;
        boolean alone = true;
        int work = 0;
        for (int i = 0; i < count; i++) {
            Worker worker = own[i];
            if (worker.isDue()) {
                work += turn(worker);
                if (changed) {
                    break;
                }
                if (own[i] != worker) {
                    // It has stopped, and the next has taken its place.
                    i--;
                    continue;
                }
                alone &= worker.waitsOnRingAlone();
            }
        }
        ringsAlone = alone;
        return work;
    }

    /** All factories run before any start hook, as the pool's start waits for the former alone. */
    private int prepareAll() {
        for (int i = 0; i < count && !changed; i++) {
            if (!workers[i].instance().isPrepared()) {
                turn(workers[i]);
            }
        }
        unprepared = false;
        return 1;
    }

    /** Gives one of its workers a turn, and returns the amount of work. */
    public int turn(Worker worker) {
        int work = worker.takeTurn(this);
        if (work > 0) {
            longestTurn = Math.max(longestTurn, work);
            charge(worker);
        }
        return work;
    }

    void releaseFinished() {
        for (int i = 0; i < count; i++) {
            rings[i].releaseFinished();
        }
    }

    // A threadless pool.

    /**
     * One pass on the calling thread. Returns the work that the agents reported.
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
            Worker worker = workers[first % count];
            first = (first + 1) % count;
            batchLimit = oneRecordEach.getAsBoolean() ? 1 : Worker.MAX_BATCH;
            turn(worker);
        }
        return (int) agentWork;
    }

    /** Makes and starts each worker's handler on the calling thread. */
    public void startOnCaller() {
        for (int i = 0; i < count; i++) {
            while (!workers[i].instance().isStarted()) {
                turn(workers[i]);
            }
        }
    }

    /** Makes the calling thread the one that runs the pool. */
    public void moveToCaller() {
        if (calls.thread() != Thread.currentThread()) {
            calls.moveTo(Thread.currentThread());
        }
    }

    // Changes, all under the group's lock.

    /** Catches up with its members. The caller is the loop's thread. */
    void adopt(List<Worker> current) {
        workers = current.toArray(Worker[]::new);
        rings = current.stream().map(Worker::ring).toArray(RingSource[]::new);
        count = workers.length;
        for (Worker worker : workers) {
            worker.seat().setCpu(cpu);
            worker.invoker().attach(this);
            worker.instance().attach(this);
            unprepared |= !worker.instance().isPrepared();
        }
        ringsAlone = false;
        idler.membersChanged();
        changed = false;
    }

    /**
     * Catches up with the loss of one member, on the loop's thread. Adopting all the others again would make a shutdown
     * quadratic in the workers of a thread.
     */
    void drop(Worker stopped) {
        if (changed || closed || unprepared || threadless) {
            markChanged();
            return;
        }
        int at = Arrays.asList(workers).indexOf(stopped);
        count--;
        System.arraycopy(workers, at + 1, workers, at, count - at);
        System.arraycopy(rings, at + 1, rings, at, count - at);
        Arrays.fill(workers, count, count + 1, null);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The group's lock is held.
    void countMembers(int change) {
        members += change;
    }

    void markChanged() {
        changed = true;
        idler.wake();
    }

    void close() {
        closed = true;
    }

    /** Leaves instances to its thread, whose call has been given up on. */
    void leaveWith(List<WorkerInstance> instances) {
        abandoned = instances;
        for (int i = 0; i < instances.size(); i++) {
            instances.get(i).attach(this);
        }
    }

    // Time.

    /** Reads the clock, and counts the time since the last reading as a worker's. */
    long charge(Worker worker) {
        long before = now;
        long nanos = readClock() - before;
        worker.addBusyNanos(nanos);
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

    long busyNanos() {
        return busyNanos;
    }

    // Its state.

    void countAgentWork(int work) {
        agentWork += work;
    }

    /** Whether a worker's turn keeps others waiting. A threadless pool leaves that to its caller. */
    boolean isShared() {
        return count > 1 && !threadless;
    }

    boolean isThreadless() {
        return threadless;
    }

    boolean hasChanged() {
        return changed;
    }

    long longestTurn() {
        return longestTurn;
    }

    int batchLimit() {
        return batchLimit;
    }

    int count() {
        return count;
    }

    Worker worker(int index) {
        return workers[index];
    }

    /** The number of workers that the group has put on it. */
    public int members() {
        return members;
    }

    void pinnedTo(int pinned) {
        cpu = pinned;
    }

    int cpu() {
        return cpu;
    }

    void failSetUp(RuntimeException cause) {
        setUpFailure = cause;
    }

    /** What kept the thread from being pinned or from getting its idle strategy, if anything. */
    @Nullable
    RuntimeException setUpFailure() {
        return setUpFailure;
    }

    /** The instance whose call the thread is in, if any. Only that thread may ask. */
    @Nullable
    WorkerInstance runningInstance() {
        int index = CallState.worker(calls.ticket());
        if (index == CallState.NO_WORKER) {
            return null;
        }
        // This is read first, as a replacement is installed only after the old instance has been listed as abandoned.
        WorkerInstance latest = group.workers().get(index).instance();
        List<WorkerInstance> given = abandoned;
        for (int i = 0; i < given.size(); i++) {
            if (given.get(i).index() == index) {
                return given.get(i);
            }
        }
        return latest;
    }

    CallState calls() {
        return calls;
    }

    Idler idler() {
        return idler;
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
}
