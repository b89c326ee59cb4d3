package io.awp.internal.worker;

import io.awp.PoolEvent;
import io.awp.internal.config.Layout;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.UnprocessedRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers and threads, and which runs which. All changes of that happen here, under one private lock, and make
 * all that they need before they change anything.
 *
 * <p>A thread ends when the last of its workers stops, so a worker that has a thread to itself gets a new one with each
 * restart. One whose workers have only moved away stays, parked, until the shutdown.
 */
public final class WorkerGroup {
    private final PoolContext context;
    private final List<Worker> workers = new ArrayList<>();
    private final List<ShardWorkers> shards = new ArrayList<>();
    private final List<ThreadSlot> slots;
    private final int threadsPerCore;
    final WakeUpLoad wakeUps = new WakeUpLoad();
    private final Object lock = new Object();

    /** All threads that may still be alive, in or out of a slot. */
    private volatile WorkerThread[] threads = {};

    private volatile boolean started;
    private volatile boolean closing;

    /** A shutdown is making its report, and no worker changes its thread any more. */
    private boolean frozen;

    @SuppressWarnings({"this-escape", "NullAway"}) // The workers only keep the reference.
    public WorkerGroup(PoolContext context, List<Shard> allShards) {
        this.context = context;
        Layout layout = context.config().layout();
        this.slots =
                IntStream.range(0, layout.threads()).mapToObj(ThreadSlot::new).toList();
        int pinned = Set.copyOf(context.config().threading().pinning().cpus()).size();
        // Unpinned, one core is taken to be the producers'. With a single core, that makes two threads on it.
        int cores = pinned > 0 ? pinned : Runtime.getRuntime().availableProcessors() - 1;
        this.threadsPerCore = cores == 0 ? layout.threads() + 1 : (layout.threads() + cores - 1) / cores;
        for (Shard shard : allShards) {
            List<Worker> own = new ArrayList<>();
            Barriers barriers = new Barriers(shard, own, context.keys());
            for (int i = 0; i < layout.workersPerShard(); i++) {
                Worker worker = new Worker(context, this, shard, barriers, workers.size());
                own.add(worker);
                workers.add(worker);
            }
            shard.setWorkers(own);
            shards.add(new ShardWorkers(shard, own, barriers));
        }
    }

    // Starting.

    /** Starts a thread for a slot, which waits to be admitted or cancelled. It calls the user's thread factory. */
    public WorkerThread launch(int slot) {
        WorkerThread made = new WorkerThread(this, slot);
        made.thread().start();
        try {
            synchronized (lock) {
                WorkerThread[] more = Arrays.copyOf(threads, threads.length + 1);
                more[threads.length] = made;
                threads = more;
            }
        } catch (OutOfMemoryError e) {
            made.cancel();
            throw e;
        }
        return made;
    }

    /** Puts the first loops in their slots, and each worker on its first thread. */
    public void populate(List<EventLoop> loops) {
        synchronized (lock) {
            loops.forEach(loop -> slots.get(loop.slot).setLoop(loop));
            workers.forEach(worker -> assign(worker, loops.get(worker.thread)));
        }
    }

    /** Makes the one loop of a threadless pool. */
    public EventLoop populateOnCaller() {
        EventLoop loop = new EventLoop(this, 0, Thread.currentThread());
        populate(List.of(loop));
        return loop;
    }

    public void markStarted() {
        started = true;
    }

    // The loops' own steps.

    /** Hands over the workers that are to move, and catches the loop up. Returns false if its thread must end. */
    boolean refresh(EventLoop loop) {
        synchronized (lock) {
            for (int i = loop.members.size() - 1; i >= 0 && !frozen; i--) {
                Worker worker = loop.members.get(i);
                if (worker.destination != Worker.NO_THREAD) {
                    handOver(worker, loop);
                }
            }
            if (loop.members.isEmpty() && (closing || slots.get(loop.slot).loop != loop)) {
                close(loop);
            }
            loop.adoptMembers();
            return !loop.closed;
        }
    }

    private void handOver(Worker worker, EventLoop source) {
        EventLoop target = slots.get(worker.destination).loop;
        if (target == source) {
            worker.destination = Worker.NO_THREAD;
        } else if (target != null) {
            move(worker, target, null);
        } else {
            context.notifier().wakeSupervisor();
        }
    }

    /** Takes a worker that has stopped off its loop. It allocates nothing. */
    void remove(Worker worker, EventLoop loop) {
        synchronized (lock) {
            loop.members.remove(worker);
            worker.loop = null;
            if (loop.members.isEmpty()) {
                close(loop);
            }
            loop.drop(worker.instance.dispatcher);
        }
    }

    private void close(EventLoop loop) {
        loop.closed = true;
        ThreadSlot slot = slots.get(loop.slot);
        if (slot.loop == loop) {
            slot.setLoop(null);
        }
    }

    /** Spares a shutdown the wait for its next look, once the last thread has ended. */
    void threadEnded() {
        for (WorkerThread thread : threads) {
            if (!thread.hasEnded()) {
                return;
            }
        }
        context.notifier().wakeSupervisor();
    }

    // Moves.

    /** Has a worker move after its current turn. */
    public void requestMove(Worker worker, int thread) {
        synchronized (lock) {
            worker.home = thread;
            worker.destination = thread;
            EventLoop source = worker.loop;
            if (source != null) {
                source.markChanged();
                worker.shard().flags().announce();
            }
        }
    }

    /** Sends a rescued worker back, unless it has been given a new home meanwhile. */
    public void returnHome(Worker worker) {
        synchronized (lock) {
            requestMove(worker, worker.home);
        }
    }

    /** Whether a worker is to move to a slot that has no thread. */
    public boolean awaitsThread(Worker worker) {
        int target = worker.destination;
        return target != Worker.NO_THREAD && worker.loop != null && slots.get(target).loop == null;
    }

    /** Whether a worker takes no turns until its next thread has been started. A shutdown does not wait for that. */
    boolean isInTransit(Worker worker) {
        return !closing && awaitsThread(worker);
    }

    /** Gives a slot a thread, for the moves that wait for one; or with null, calls those moves off. */
    public void fillSlot(int slot, @Nullable WorkerThread spare) {
        synchronized (lock) {
            boolean filled = !closing && loopFor(slot, null, spare) != null;
            for (Worker worker : workers) {
                EventLoop source = worker.loop;
                if (worker.destination == slot && source != null) {
                    if (!filled) {
                        worker.destination = Worker.NO_THREAD;
                        worker.home = worker.thread;
                    }
                    source.markChanged();
                }
            }
        }
    }

    /**
     * Takes the other workers away from a thread that is held in one worker's call, as a step {@linkplain
     * CallMonitor.InterceptedCall#whileRunning of that call}.
     *
     * @param targets picks a thread for each, or else its own, which the spare then replaces
     * @return false if a spare is needed
     */
    public boolean rescue(
            EventLoop held,
            CallMonitor.InterceptedCall call,
            ToIntFunction<Worker> targets,
            @Nullable WorkerThread spare) {
        synchronized (lock) {
            Worker culprit = workerOf(held, call.ticket());
            if (frozen || culprit == null) {
                return true;
            }
            CallSnapshot snapshot = call.snapshot(culprit.keyOf(call.activity()));
            for (Worker worker : List.copyOf(held.members)) {
                if (worker != culprit) {
                    EventLoop target = loopFor(targets.applyAsInt(worker), held, spare);
                    if (target == null) {
                        return false;
                    }
                    move(worker, target, snapshot);
                    // Its thread may have lost its slot, and then the culprit follows when its call returns.
                    if (slots.get(held.slot).loop != held && culprit.destination == Worker.NO_THREAD) {
                        culprit.destination = held.slot;
                    }
                }
            }
            return true;
        }
    }

    /** Returns a slot's loop. If it has none but the one to avoid, the spare takes the slot, if it was made for it. */
    private @Nullable EventLoop loopFor(int index, @Nullable EventLoop avoid, @Nullable WorkerThread spare) {
        ThreadSlot slot = slots.get(index);
        if (slot.loop != null && slot.loop != avoid) {
            return slot.loop;
        }
        if (spare == null || spare.loop().slot != index || spare.loop().closed) {
            return null;
        }
        slot.setLoop(spare.loop());
        // A restart or a rescue may be what fills the slot, and then no one else tells the moves that wait for it.
        for (int i = 0; i < workers.size(); i++) {
            Worker worker = workers.get(i);
            EventLoop source = worker.loop;
            if (worker.destination == index && source != null) {
                source.markChanged();
            }
        }
        return spare.loop();
    }

    /** Admits a spare thread if it has been given a slot, and otherwise ends it. */
    public void admitOrCancel(@Nullable WorkerThread spare) {
        if (spare != null) {
            synchronized (lock) {
                if (slots.get(spare.loop().slot).loop == spare.loop()
                        || !spare.loop().members.isEmpty()) {
                    spare.admit();
                } else {
                    spare.cancel();
                }
            }
        }
    }

    private void move(Worker worker, EventLoop target, @Nullable CallSnapshot cause) {
        Event event = context.event(PoolEvent.Kind.MOVE, worker.shard())
                .about(worker.index(), target.slot)
                .from(worker.thread);
        event = cause == null ? event : event.blaming(cause);
        target.members.ensureCapacity(target.members.size() + 1);
        assign(worker, target);
        worker.counters().countMove();
        context.notifier().post(event);
        // One of them may now wait on a neighbour.
        worker.shard().wakeProducers();
    }

    private void assign(Worker worker, EventLoop target) {
        target.members.add(worker);
        EventLoop source = worker.loop;
        if (source != null) {
            source.members.remove(worker);
            source.markChanged();
        }
        worker.instance.detach();
        worker.loop = target;
        worker.thread = target.slot;
        if (worker.destination == target.slot) {
            worker.destination = Worker.NO_THREAD;
        }
        target.markChanged();
    }

    // Restarts.

    /** Whether a slot has no thread but the one to avoid. */
    public boolean needsThread(int slot, @Nullable EventLoop avoid) {
        EventLoop loop = slots.get(slot).loop;
        return loop == null || loop == avoid;
    }

    /** Replaces an instance that has died. Returns false if a spare is needed. */
    public boolean restart(WorkerInstance next, Event event, @Nullable WorkerThread spare) {
        synchronized (lock) {
            EventLoop target = frozen ? null : loopFor(next.worker.thread, null, spare);
            if (target != null) {
                target.members.ensureCapacity(target.members.size() + 1);
                install(next, event, target);
            }
            return target != null;
        }
    }

    /**
     * Gives up on a call, as a step {@linkplain CallMonitor.InterceptedCall#whileRunning of that call}, and replaces its
     * worker's instance. Any neighbours move with the replacement. Returns false if a spare is needed.
     */
    public boolean abandon(
            WorkerThread held,
            CallMonitor.InterceptedCall call,
            WorkerInstance next,
            Event event,
            @Nullable WorkerThread spare) {
        synchronized (lock) {
            Worker worker = next.worker;
            EventLoop source = held.loop();
            if (frozen || worker.loop != source) {
                return false;
            }
            UnprocessedRecord frame = worker.instance.held();
            List<WorkerInstance> abandoned = List.of(worker.instance);
            CallSnapshot snapshot = call.snapshot(worker.keyOf(call.activity()));
            if (!rescue(source, call, neighbour -> source.slot, spare)) {
                return false;
            }
            EventLoop target = loopFor(source.slot, source, spare);
            if (target == null) {
                return false;
            }
            target.members.ensureCapacity(target.members.size() + 1);

            markAbandoned(held, call, abandoned, snapshot);
            if (call.activity() == Activity.ERROR_HANDLER) {
                worker.counters().countError();
                worker.unfinished = null;
            } else {
                worker.distrust(snapshot.key().orElse(null), true);
                if (frame != null) {
                    worker.unfinishedError = event.cause().orElseThrow();
                    worker.unfinished = frame;
                }
            }
            source.members.clear();
            worker.loop = null;
            install(next, event, target);
            return true;
        }
    }

    /** It allocates nothing. */
    private void markAbandoned(
            WorkerThread held,
            CallMonitor.InterceptedCall call,
            List<WorkerInstance> abandoned,
            CallSnapshot snapshot) {
        EventLoop loop = held.loop();
        call.abandon();
        held.abandonedCall = snapshot;
        loop.abandoned = abandoned;
        for (int i = 0; i < abandoned.size(); i++) {
            abandoned.get(i).abandon(loop.calls);
        }
        close(loop);
    }

    private void install(WorkerInstance next, Event event, EventLoop target) {
        Worker worker = next.worker;
        next.dispatcher.takeOver(worker.instance.dispatcher);
        if (worker.instance.hasEnded()) {
            worker.instance.dispatcher.retire();
        }
        worker.counters().countRestart();
        context.notifier().post(event);
        worker.instance = next;
        assign(worker, target);
    }

    // Shutdown.

    /** Lets the threads that have no workers end, and the workers that wait for a thread drain where they are. */
    public void close() {
        synchronized (lock) {
            closing = true;
            for (int i = 0; i < slots.size(); i++) {
                EventLoop loop = slots.get(i).loop;
                if (loop != null && loop.members.isEmpty()) {
                    loop.markChanged();
                }
            }
            for (int i = 0; i < workers.size(); i++) {
                Worker worker = workers.get(i);
                EventLoop source = worker.loop;
                if (source != null && awaitsThread(worker)) {
                    source.markChanged();
                }
            }
        }
    }

    /** Keeps every worker where it is from now on. */
    public void freeze() {
        synchronized (lock) {
            frozen = true;
        }
    }

    /** Gives up on a call for the shutdown report, with all of its thread's workers, as a step of that call. */
    public void abandonAtShutdown(WorkerThread held, CallMonitor.InterceptedCall call) {
        synchronized (lock) {
            Worker culprit = workerOf(held.loop(), call.ticket());
            if (culprit == null) {
                close(held.loop());
                held.loop().markChanged();
                return;
            }
            List<WorkerInstance> abandoned = Stream.concat(Stream.of(culprit), held.loop().members.stream())
                    .distinct()
                    .map(Worker::instance)
                    .toList();
            UnprocessedRecord frame = culprit.instance.held();
            CallSnapshot snapshot = call.snapshot(culprit.keyOf(call.activity()));

            held.abandonedAtShutdown = true;
            if (frame != null) {
                culprit.unfinished = frame;
            }
            markAbandoned(held, call, abandoned, snapshot);
        }
    }

    // Readings.

    /** The worker that a call counts against: its own, or else the first of its thread's. */
    public @Nullable Worker workerOf(EventLoop loop, long ticket) {
        int index = CallState.worker(ticket);
        return index == CallState.NO_WORKER ? firstMember(loop) : workers.get(index);
    }

    @Nullable
    Worker firstMember(EventLoop loop) {
        synchronized (lock) {
            return loop.members.isEmpty() ? null : loop.members.get(0);
        }
    }

    public int memberCount(EventLoop loop) {
        synchronized (lock) {
            return loop.members.size();
        }
    }

    public long busyNanos(ThreadSlot slot) {
        synchronized (lock) {
            return slot.busyNanos();
        }
    }

    /** Forgets a thread that has died. */
    public void forget(WorkerThread dead) {
        synchronized (lock) {
            threads = Arrays.stream(threads).filter(thread -> thread != dead).toArray(WorkerThread[]::new);
        }
    }

    /** The caller must not change the array. */
    public WorkerThread[] threads() {
        return threads;
    }

    public List<Worker> workers() {
        return workers;
    }

    public List<ShardWorkers> shards() {
        return shards;
    }

    public List<ThreadSlot> slots() {
        return slots;
    }

    public PoolContext context() {
        return context;
    }

    int threadsPerCore() {
        return threadsPerCore;
    }

    public boolean hasStarted() {
        return started;
    }
}
