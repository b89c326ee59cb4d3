package io.awp.internal.supervision;

import io.awp.ShutdownReport;
import io.awp.WorkerMetrics;
import io.awp.internal.concurrent.Stacks;
import io.awp.internal.concurrent.StoreDelay;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.CallMonitor;
import io.awp.internal.dispatch.CallState;
import io.awp.internal.dispatch.EventLoop;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.dispatch.WorkerThread;
import io.awp.internal.event.Activity;
import io.awp.internal.event.Courier;
import io.awp.internal.event.Flight;
import io.awp.internal.shard.RingChain;
import io.awp.internal.shard.ShardFlags;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pool's shutdown: {@link Drain}, close, halt at the deadline, report. The {@link Supervisor}'s thread drives it, so that it
 * needs no caller to wait. Callers that do wait drive it too once the deadline has passed, so that it is kept whatever that
 * thread is doing. In a threadless pool the caller does the draining as well.
 *
 * <p>Every step can be repeated, and keeps what it has learnt, so a throw from one costs only another try.
 */
public final class ShutdownCoordinator {
    /** Lets workers that are healthy but busy at the deadline finish their call and run their stop hook. */
    static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** A backlog of up to this size is counted in about a millisecond. */
    private static final long QUICK_COUNT_BYTES = 1 << 20;

    private final WorkerGroup group;
    private final PoolContext context;
    private final BooleanSupplier remediesIdle;
    private final CountDownLatch reported = new CountDownLatch(1);

    /** Threads that wait for the report, and so must not be waited for. */
    private final Set<Thread> waiting = ConcurrentHashMap.newKeySet();

    private final LateStacks stacks;
    private final Drain drain;
    private final Object closeLock = new Object();
    private final Object reportLock = new Object();

    // Written once, before begun.
    private long beganNanos;
    private long deadlineNanos;

    private volatile boolean begun;
    private volatile boolean closed;
    private volatile boolean halted;
    private long closedAtNanos;
    private volatile @Nullable ShutdownReport report;
    private volatile Runnable whenOver = () -> {};
    private volatile Runnable lastCheck = () -> {};
    private volatile Consumer<ShutdownReport> beforeReport = made -> {};

    @SuppressWarnings("NullAway") // The drain only keeps the reference.
    ShutdownCoordinator(WorkerGroup group, BooleanSupplier remediesIdle) {
        this.group = group;
        this.context = group.context();
        this.remediesIdle = remediesIdle;
        this.stacks = new LateStacks(group);
        this.drain = new Drain(group, this);
    }

    /** Closes admission, or turns a drain into a halt. Returns whether this call closed it; the first deadline governs. */
    public boolean begin(long timeoutNanos, boolean draining) {
        try {
            synchronized (closeLock) {
                boolean first = !begun;
                if (first) {
                    beganNanos = System.nanoTime();
                    deadlineNanos = beganNanos + timeoutNanos;
                    if (draining) {
                        drain.begin();
                    }
                    begun = true;
                }
                if (!draining) {
                    halt();
                }
                return first;
            }
        } finally {
            context.notifier().wakeSupervisor();
        }
    }

    /** Has other draining pools take this one's frames from now on, ahead of its own drain. */
    public void announceDrain() {
        synchronized (reportLock) {
            if (!isOver()) {
                drain.join();
            }
        }
    }

    /** Stops waiting for each call that is in {@link System#exit}, as that never returns. It takes stacks. */
    public void excuseExitingCalls() {
        Stream.concat(
                        Arrays.stream(group.threads())
                                .filter(own -> !own.loop().isParked())
                                .map(WorkerThread::thread),
                        context.notifier().couriers().stream()
                                .filter(Courier::isDelivering)
                                .map(Courier::thread))
                .filter(thread -> thread.getState() != Thread.State.RUNNABLE && !waiting.contains(thread))
                .forEach(thread -> {
                    List<StackTraceElement> stack = Stacks.of(thread);
                    if (stack.stream().anyMatch(call -> call.getClassName().equals("java.lang.Shutdown"))) {
                        stacks.note(thread, stack);
                        waiting.add(thread);
                    }
                });
    }

    /** Whether a drain should not wait for a shard: it has stopped, waits for the report, or is stalled with little time left. */
    boolean cannotDrain(ShardWorkers unit) {
        boolean nearlyDue = deadlineNanos - System.nanoTime() < (deadlineNanos - beganNanos) / 10;
        return unit.shard().flags().has(ShardFlags.STOPPED)
                || unit.workers().stream()
                        .anyMatch(worker -> isHeldByAwaitingCall(worker)
                                || (nearlyDue && worker.seat().state() == WorkerMetrics.State.STALLED));
    }

    boolean isPastDeadline() {
        return begun && System.nanoTime() - deadlineNanos >= 0;
    }

    /** Closes the pool to its handlers too, once they have nothing more to pass on. */
    void advanceDrain() {
        if (begun && !closed && drain.advance()) {
            close();
        }
    }

    /** The closing side of the handshake in {@link RingChain}. */
    private void close() {
        synchronized (closeLock) {
            if (closed) {
                return;
            }
            group.shards().forEach(shard -> shard.shard().close());
            closedAtNanos = StoreDelay.begin();
            if (!context.config().rings().mode().isMultiProducer()) {
                StoreDelay.await(closedAtNanos);
            }
            group.shards().forEach(shard -> shard.shard().beginDrain());
            group.close();
            closed = true;
        }
    }

    void halt() {
        if (!halted) {
            group.shards().forEach(shard -> shard.shard().halt());
            halted = true;
        }
        close();
    }

    /** Runs an action once the report is made, or now if it has been. There can be one, and it may run twice. */
    public void whenOver(Runnable action) {
        whenOver = action;
        if (isOver()) {
            action.run();
        }
    }

    /**
     * Sets a step that may still fail a shard, and one that has the report before anyone else does. They come once no worker
     * runs, and are repeated if they throw.
     */
    public void beforeReport(Runnable check, Consumer<ShutdownReport> step) {
        lastCheck = check;
        beforeReport = step;
    }

    /** Adds a step after those that are set. It comes before the pool starts. */
    public void alsoBeforeReport(Runnable step) {
        beforeReport = beforeReport.andThen(made -> step.run());
    }

    boolean hasBegun() {
        return begun;
    }

    public boolean isOver() {
        return report != null;
    }

    long deadlineNanos() {
        return deadlineNanos;
    }

    /** Halts the shards once the deadline has passed. Returns whether the shutdown has begun. */
    boolean keepDeadline() {
        if (!begun) {
            return false;
        }
        if (isPastDeadline()) {
            halt();
        }
        return true;
    }

    /** Takes whatever step is due. It does not wait for the drain. */
    void advance() {
        if (!keepDeadline()) {
            return;
        }
        advanceDrain();
        long late = System.nanoTime() - deadlineNanos;
        if (late >= SETTLE_NANOS || (closed && isAtRest())) {
            finish();
        } else if (late >= 0) {
            stacks.start();
        }
    }

    boolean isAwaitedBy(Thread thread) {
        return waiting.contains(thread);
    }

    /** The workers come first: once none will run again, no new thread is let in. */
    private boolean isAtRest() {
        if (!group.workers().stream().allMatch(this::isAtRest)
                || !remediesIdle.getAsBoolean()
                || !Arrays.stream(group.threads())
                        .allMatch(own -> own.hasEnded() || !own.thread().isAlive() || isAwaitedBy(own.thread()))) {
            return false;
        }
        context.notifier().startCouriersIfNeeded();
        context.notifier().couriers().forEach(Courier::close);
        return context.notifier().couriers().stream()
                .allMatch(courier -> courier.isDone() || isAwaitedBy(courier.thread()));
    }

    private boolean isAtRest(Worker worker) {
        WorkerInstance instance = worker.instance();
        if (instance.hasEnded()) {
            return instance.death() == null || worker.shard().flags().has(ShardFlags.STOPPED);
        }
        return isHeldByAwaitingCall(worker);
    }

    private boolean isHeldByAwaitingCall(Worker worker) {
        EventLoop loop = worker.seat().loop();
        // The neighbours of a call that waits for the report are rescued, if the supervisor has started.
        return loop != null && isAwaitedBy(loop.thread()) && (loop.members() == 1 || !group.hasStarted());
    }

    /** Stops whatever still runs from touching the pool, and makes the report. */
    ShutdownReport finish() {
        synchronized (reportLock) {
            ShutdownReport made = report;
            if (made == null) {
                halt();
                group.freeze();
                stacks.close(deadlineNanos + 2 * SETTLE_NANOS);
                for (WorkerThread thread : group.threads()) {
                    CallMonitor monitor = thread.loop().monitor();
                    var unused = monitor.flag(monitor.ticket());
                }
                for (WorkerThread thread : group.threads()) {
                    freeze(thread);
                }
                context.notifier().couriers().forEach(Courier::close);
                joinEndingThreads();
                StoreDelay.await(closedAtNanos);
                lastCheck.run();
                group.shards().forEach(shard -> context.failIfFaulty(shard.shard()));
                made = FinalReport.of(group, beganNanos, stacks);
                beforeReport.accept(made);
                report = made;
                drain.leave();
                reported.countDown();
                whenOver.run();
                if (!context.config().scratch()) {
                    Flight.shutdown(context.config().name(), made, isSlowToCount());
                }
            }
            return made;
        }
    }

    /**
     * Makes sure that a thread never touches its workers again. All shards have halted, so it is soon out of library code,
     * and one that was parked has been woken. A virtual thread may never get a carrier, and is not waited for.
     */
    private void freeze(WorkerThread thread) {
        EventLoop loop = thread.loop();
        while (!loop.isClosed() && !thread.hasEnded()) {
            long ticket = loop.monitor().ticket();
            boolean held = ticket != CallState.NONE
                    && (CallState.activity(ticket) != Activity.PARK || Threads.isVirtual(thread.thread()));
            CallMonitor.InterceptedCall call = held ? loop.monitor().intercept(ticket) : null;
            if (call == null) {
                LockSupport.unpark(thread.thread());
                Thread.yield();
            } else {
                call.whileRunning(() -> {
                    group.abandonAtShutdown(thread, call);
                    return true;
                });
            }
        }
    }

    private void joinEndingThreads() {
        long until = deadlineNanos + 2 * SETTLE_NANOS;
        for (WorkerThread own : group.threads()) {
            if (own.hasEnded() || own.abandonedWorker() == null) {
                Threads.join(own.thread(), until);
            }
        }
        for (Courier<?> courier : context.notifier().couriers()) {
            if (!courier.isDelivering()) {
                Threads.join(courier.thread(), until);
            }
        }
    }

    /** A threadless pool has no thread to leave the count to. */
    private boolean isSlowToCount() {
        long bytes = 0;
        for (int i = 0; i < group.shards().size(); i++) {
            bytes += group.shards().get(i).shard().rings().depthBytes();
        }
        return bytes > QUICK_COUNT_BYTES && !context.config().threadless();
    }

    /** Waits for the report, and for the thread that drives the shutdown to end. */
    ShutdownReport await(Thread driver) {
        stacks.sampleCaller();
        waiting.add(Thread.currentThread());
        try {
            // A factory or a start hook may get here before the driver has started, and it may never start.
            while (!isOver() && driver.getState() == Thread.State.NEW) {
                advanceAt(System.nanoTime() + POLL_NANOS);
            }
            for (long until = deadlineNanos; !isOver(); until += SETTLE_NANOS) {
                advanceAt(until);
            }
            Threads.join(driver, deadlineNanos + 2 * SETTLE_NANOS);
            return Objects.requireNonNull(report);
        } finally {
            waiting.remove(Thread.currentThread());
        }
    }

    private void advanceAt(long nanos) {
        Threads.await(this::isOver, left -> reported.await(left, TimeUnit.NANOSECONDS), nanos);
        advance();
    }
}
