package io.awp.internal.dispatch;

import io.awp.PoolEvent;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.config.Layout;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.shard.Shard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers and threads, and which runs which. All changes of that happen here, under one private lock. A worker's
 * {@link Seat} is the only record of where it runs, and changing that allocates nothing, so no error can leave a worker on
 * no thread.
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
    private final WakeUpLoad wakeUps = new WakeUpLoad();
    private final Object lock = new Object();

    /** All threads that may still be alive, in or out of a slot. */
    private volatile WorkerThread[] threads = {};

    private volatile boolean started;
    private volatile boolean draining;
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
            Barriers barriers = new Barriers(shard, context.keys());
            for (int i = 0; i < layout.workersPerShard(); i++) {
                Worker worker = new Worker(this, shard, barriers, workers.size());
                own.add(worker);
                workers.add(worker);
            }
            shard.setWorkers(own.stream().map(Worker::seat).toList());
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
            loops.forEach(loop -> slots.get(loop.slot()).setLoop(loop));
            workers.forEach(worker -> assign(worker, loops.get(worker.seat().thread())));
        }
    }

    /** Makes the one loop of a threadless pool. */
    public EventLoop populateOnCaller() {
        EventLoop loop = new EventLoop(this, 0, Thread.currentThread());
        populate(List.of(loop));
        refresh(loop);
        return loop;
    }

    public void markStarted() {
        started = true;
    }

    // The loops' own steps.

    private List<Worker> membersOf(EventLoop loop) {
        List<Worker> members = new ArrayList<>(loop.members());
        for (int i = 0; members.size() < loop.members(); i++) {
            if (workers.get(i).seat().loop() == loop) {
                members.add(workers.get(i));
            }
        }
        return members;
    }

    /** Hands over the workers that are to move, and catches the loop up. Returns false if its thread must end. */
    boolean refresh(EventLoop loop) {
        synchronized (lock) {
            List<Worker> members = membersOf(loop);
            for (Worker worker : members) {
                if (worker.seat().isMoving() && !frozen) {
                    handOver(worker, loop);
                }
            }
            if (loop.members() == 0 && (closing || slots.get(loop.slot()).loop() != loop)) {
                close(loop);
            }
            // A worker takes no turns while its next thread is being started, but a shutdown does not wait for that.
            members.removeIf(worker -> worker.seat().loop() != loop || (!draining && awaitsThread(worker)));
            loop.adopt(members);
            return !loop.isClosed();
        }
    }

    private void handOver(Worker worker, EventLoop source) {
        EventLoop target = slots.get(worker.seat().nextThread()).loop();
        if (target == source) {
            worker.seat().stay();
        } else if (target != null) {
            move(worker, target, null);
        } else {
            context.notifier().wakeSupervisor();
        }
    }

    /** Takes a worker that has stopped off its loop. */
    void remove(Worker worker, EventLoop loop) {
        synchronized (lock) {
            worker.seat().moveTo(null);
            if (loop.members() == 0) {
                close(loop);
            }
            loop.drop(worker);
        }
    }

    private void close(EventLoop loop) {
        loop.close();
        ThreadSlot slot = slots.get(loop.slot());
        if (slot.loop() == loop) {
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

    /** Has a worker move after its current call. */
    public void requestMove(Worker worker, int thread) {
        synchronized (lock) {
            worker.seat().setHome(thread);
            worker.seat().headFor(thread);
            alertLoopOf(worker);
        }
    }

    private static void alertLoopOf(Worker worker) {
        EventLoop loop = worker.seat().loop();
        if (loop != null) {
            loop.markChanged();
            worker.shard().flags().announce();
        }
    }

    /** Sends a rescued worker back, unless it has been given a new home meanwhile. */
    public void returnHome(Worker worker) {
        synchronized (lock) {
            requestMove(worker, worker.seat().home());
        }
    }

    /** Whether a worker is to move to a slot that has no thread. */
    public boolean awaitsThread(Worker worker) {
        Seat seat = worker.seat();
        return seat.isMoving()
                && seat.loop() != null
                && slots.get(seat.nextThread()).loop() == null;
    }

    /** Gives a slot a thread, for the moves that wait for one; or with null, calls those moves off. */
    public void fillSlot(int slot, @Nullable WorkerThread spare) {
        synchronized (lock) {
            boolean filled = !closing && loopFor(slot, null, spare) != null;
            for (Worker worker : workers) {
                Seat seat = worker.seat();
                if (seat.isMoving() && seat.nextThread() == slot && seat.loop() != null) {
                    if (!filled) {
                        seat.stay();
                        seat.setHome(seat.thread());
                    }
                    alertLoopOf(worker);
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
            List<StackTraceElement> stack,
            ToIntFunction<Worker> targets,
            @Nullable WorkerThread spare) {
        synchronized (lock) {
            Worker culprit = workerOf(held, call.ticket());
            if (frozen || culprit == null) {
                return true;
            }
            CallSnapshot snapshot = call.snapshot(culprit.keyOf(call.activity()), stack);
            for (Worker worker : membersOf(held)) {
                if (worker != culprit) {
                    EventLoop target = loopFor(targets.applyAsInt(worker), held, spare);
                    if (target == null) {
                        return false;
                    }
                    move(worker, target, snapshot);
                    // Its thread may have lost its slot, and then the culprit follows when its call returns.
                    if (slots.get(held.slot()).loop() != held && !culprit.seat().isMoving()) {
                        culprit.seat().headFor(held.slot());
                    }
                }
            }
            return true;
        }
    }

    /** Returns a slot's loop. If it has none but the one to avoid, the spare takes the slot, if it was made for it. */
    private @Nullable EventLoop loopFor(int index, @Nullable EventLoop avoid, @Nullable WorkerThread spare) {
        if (!needsThread(index, avoid)) {
            return slots.get(index).loop();
        }
        if (spare == null || spare.loop().slot() != index || spare.loop().isClosed()) {
            return null;
        }
        slots.get(index).setLoop(spare.loop());
        // A restart or a rescue may be what fills the slot, and then no one else tells the moves that wait for it.
        for (int i = 0; i < workers.size(); i++) {
            Seat seat = workers.get(i).seat();
            if (seat.isMoving() && seat.nextThread() == index) {
                alertLoopOf(workers.get(i));
            }
        }
        return spare.loop();
    }

    /** Admits a spare thread if it has been given a slot, and otherwise ends it. */
    public void admitOrCancel(@Nullable WorkerThread spare) {
        if (spare != null) {
            synchronized (lock) {
                if (slots.get(spare.loop().slot()).loop() == spare.loop()
                        || spare.loop().members() > 0) {
                    spare.admit();
                } else {
                    spare.cancel();
                }
            }
        }
    }

    private void move(Worker worker, EventLoop target, @Nullable CallSnapshot cause) {
        Event event = context.event(PoolEvent.Kind.MOVE, worker.shard())
                .about(worker.index(), target.slot())
                .from(worker.seat().thread());
        event = cause == null ? event : event.blaming(cause);
        assign(worker, target);
        worker.counters().countMove();
        context.notifier().post(event);
        // One of them may now wait on a neighbour.
        worker.shard().wakeProducers();
    }

    private void assign(Worker worker, EventLoop target) {
        EventLoop source = worker.seat().loop();
        worker.instance().attach(null);
        worker.seat().moveTo(target);
        if (source != null) {
            source.markChanged();
        }
        target.markChanged();
    }

    // Restarts.

    /** Whether a slot has no thread but the one to avoid. */
    public boolean needsThread(int slot, @Nullable EventLoop avoid) {
        EventLoop loop = slots.get(slot).loop();
        return loop == null || loop == avoid;
    }

    /** Replaces an instance that has died. Returns false if a spare is needed. */
    public boolean restart(WorkerInstance next, Event event, @Nullable WorkerThread spare) {
        synchronized (lock) {
            EventLoop target = frozen ? null : loopFor(next.worker().seat().thread(), null, spare);
            if (target != null) {
                install(next, event, target);
            }
            return target != null;
        }
    }

    /**
     * Goes on without a call, as a step {@linkplain CallMonitor.InterceptedCall#whileRunning of that call}, and replaces its
     * worker's instance. The call is abandoned if the event has a cause, and otherwise isolated. Any neighbours move with the
     * replacement. Returns false if a spare is needed.
     */
    public boolean leaveBehind(
            WorkerThread held,
            CallMonitor.InterceptedCall call,
            CallSnapshot snapshot,
            WorkerInstance next,
            Event event,
            @Nullable WorkerThread spare) {
        synchronized (lock) {
            Worker worker = next.worker();
            EventLoop source = held.loop();
            if (frozen
                    || worker.seat().loop() != source
                    || !rescue(source, call, snapshot.stack(), neighbour -> source.slot(), spare)) {
                return false;
            }
            EventLoop target = loopFor(source.slot(), source, spare);
            if (target == null) {
                return false;
            }
            leaveThread(held, call, List.of(worker.instance()), snapshot, false);
            if (event.cause().isPresent()) {
                worker.instance().markAbandoned();
                worker.abandon(call.activity(), event.cause().get());
            } else {
                worker.isolate(call.activity(), next, event.duration().toNanos());
            }
            install(next, event, target);
            return true;
        }
    }

    /** The call is the first instance's. */
    private void leaveThread(
            WorkerThread held,
            CallMonitor.InterceptedCall call,
            List<WorkerInstance> instances,
            CallSnapshot snapshot,
            boolean atShutdown) {
        call.abandon();
        held.loop().leaveWith(instances);
        held.markAbandoned(snapshot, atShutdown);
        close(held.loop());
    }

    private void install(WorkerInstance next, Event event, EventLoop target) {
        Worker worker = next.worker();
        worker.counters().countRestart();
        context.notifier().post(event);
        worker.install(next);
        assign(worker, target);
    }

    // Shutdown.

    /** Lets the workers that wait for a thread drain where they are. */
    public void beginDrain() {
        synchronized (lock) {
            draining = true;
            workers.stream().filter(this::awaitsThread).forEach(WorkerGroup::alertLoopOf);
        }
    }

    /** Does that too, and lets the threads that have no workers end. */
    public void close() {
        synchronized (lock) {
            beginDrain();
            closing = true;
            for (ThreadSlot slot : slots) {
                EventLoop loop = slot.loop();
                if (loop != null && loop.members() == 0) {
                    loop.markChanged();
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
            List<WorkerInstance> instances = Stream.concat(Stream.of(culprit), membersOf(held.loop()).stream())
                    .distinct()
                    .map(Worker::instance)
                    .toList();
            leaveThread(held, call, instances, call.snapshot(culprit.keyOf(call.activity()), List.of()), true);
            instances.forEach(WorkerInstance::markAbandoned);
            culprit.abandon(call.activity(), null);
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
            return loop.members() == 0 ? null : membersOf(loop).get(0);
        }
    }

    /** Whether the calling thread is in a call of one of these workers. */
    public boolean isCalling() {
        return caller() != null;
    }

    /** The instance whose call the calling thread is in, if it is one of these. */
    public @Nullable WorkerInstance caller() {
        if (!context.config().threadless()) {
            return Actor.currentWorker() instanceof WorkerInstance caller
                            && caller.worker().seat().group() == this
                    ? caller
                    : null;
        }
        EventLoop loop = slots.get(0).loop();
        return loop != null && loop.thread() == Thread.currentThread() ? loop.runningInstance() : null;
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

    WakeUpLoad wakeUps() {
        return wakeUps;
    }

    public boolean hasStarted() {
        return started;
    }
}
