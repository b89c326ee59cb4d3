package io.awp.internal.dispatch;

import io.awp.PoolEvent;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.CpuAffinity;
import io.awp.internal.config.CpuClaims;
import io.awp.internal.config.Pinning;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.config.Waiting;
import io.awp.internal.event.Activity;
import io.awp.internal.event.CallSnapshot;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/** One of a pool's threads: it waits to be admitted, pins itself, and runs an {@link EventLoop}. It owns nothing. */
public final class WorkerThread {
    private static final long RETRY_NANOS = 1_000_000;

    @SuppressWarnings("UnnecessaryLambda") // It is made in advance, as the heap may be full when it is needed.
    private static final Supplier<String> LOOP_FAILED = () -> "a step of an event loop failed, and will be tried again";

    private final WorkerGroup group;
    private final PoolConfig config;
    private final Thread thread;
    private final EventLoop loop;
    private final long startTicket;

    private final Supplier<@Nullable WorkerInstance> runningInstance;

    /** Whether the loop gets any workers, or null until that is decided. Waiting for it allocates nothing. */
    private final AtomicReference<@Nullable Boolean> admitted = new AtomicReference<>();

    private volatile boolean ended;

    /** The call that was given up on, if one was. */
    private volatile @Nullable CallSnapshot abandonedCall;

    /** Whether it was a shutdown that gave it up. */
    private volatile boolean abandonedAtShutdown;

    /** Makes the thread, with the user's factory if there is one. It is not started. */
    WorkerThread(WorkerGroup group, int slot) {
        this.group = group;
        this.config = group.context().config();
        ThreadFactory factory = config.threading().factory();
        this.thread = factory == null
                ? Threads.daemon(config.name() + "-worker-" + slot, this::run)
                : Objects.requireNonNull(factory.newThread(this::run), "the thread factory returned null");
        Waiting waiting = config.threading().waiting();
        if (Threads.isVirtual(thread)
                && (waiting.kind() == Waiting.Kind.BUSY_SPIN || waiting.kind() == Waiting.Kind.YIELDING)) {
            throw new IllegalStateException("the thread factory made a virtual thread, which cannot wait by " + waiting
                    + " as it would never give its carrier back; use parking, or platform threads");
        }
        this.loop = new EventLoop(group, slot, thread);
        this.startTicket = loop.monitor().ticket();
        this.runningInstance = loop::runningInstance;
    }

    public void admit() {
        admitted.compareAndSet(null, true);
        LockSupport.unpark(thread);
    }

    /** Ends the thread without its ever running a worker, unless it has been admitted. */
    public void cancel() {
        if (admitted.compareAndSet(null, false)) {
            loop.close();
            LockSupport.unpark(thread);
        }
    }

    private boolean awaitAdmission() {
        Boolean decision;
        while ((decision = admitted.get()) == null) {
            Thread.interrupted();
            LockSupport.park(this);
        }
        return decision;
    }

    private void run() {
        try {
            if (awaitAdmission()) {
                serve();
            }
        } catch (CallAbandoned e) {
            Thread.interrupted();
            loop.abandoned().forEach(instance -> instance.stopAbandoned(loop.calls()));
        } finally {
            Actor.leavePool();
            if (loop.cpu() != Pinning.UNPINNED) {
                CpuClaims.release(loop.cpu(), config.name());
            }
            ended = true;
            group.threadEnded();
        }
    }

    /** Only an abandoned call may end the thread early: its workers would have nobody to run them. */
    private void serve() {
        boolean setUp = false;
        while (true) {
            try {
                if (!setUp) {
                    setUp();
                    setUp = true;
                }
                loop.run();
                return;
            } catch (CallAbandoned e) {
                throw e;
            } catch (RuntimeException | Error e) {
                // Most likely the heap is full. A turn that throws has failed its shard, and any other step can be
                // repeated.

                group.context().log().warn(LOOP_FAILED, e);
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    private void setUp() {
        Actor.enterPool(runningInstance);
        if (loop.calls().ticket() == startTicket) {
            loop.calls().leave(startTicket);
        }
        try {
            if (loop.cpu() == Pinning.UNPINNED) {
                pin();
            }
            makeIdleStrategy();
        } catch (CallAbandoned e) {
            throw e;
        } catch (RuntimeException | Error e) {

            // Workers that have yet to start fail with it. Those that have moved here run all the same.
            loop.failSetUp(e instanceof RuntimeException cause ? cause : new IllegalStateException(Text.of(e), e));
        }
    }

    private void pin() {
        Pinning pinning = config.threading().pinning();
        int cpu = pinning.cpuOf(loop.slot());
        if (pinning.unavailable() != null) {
            report(PoolEvent.Kind.PIN_FAILURE, pinning.unavailable());
        } else if (cpu != Pinning.UNPINNED) {
            try {
                if (Threads.isVirtual(thread)) {
                    throw new IllegalStateException("cannot pin to CPU " + cpu
                            + ": the thread factory made a virtual thread, and its carrier would stay pinned");
                }
                CpuAffinity.pin(cpu);
            } catch (IllegalStateException e) {
                if (pinning.bestEffort() || group.hasStarted()) {
                    report(PoolEvent.Kind.PIN_FAILURE, e);
                }
                if (pinning.bestEffort()) {
                    return;
                }
                throw e;
            }
            String other = CpuClaims.take(cpu, config.name());
            loop.pinnedTo(cpu);
            if (other != null && pinning.automatic()) {
                report(PoolEvent.Kind.CPU_SHARED, new IllegalStateException("CPU " + cpu + " also runs pool " + other));
            }
        }
    }

    private void report(PoolEvent.Kind kind, Throwable cause) {
        Worker first = group.firstMember(loop);
        if (first != null) {
            group.context().notifier().post(first.event(kind).causedBy(cause));
        }
    }

    private void makeIdleStrategy() {
        Supplier<? extends IdleStrategy> strategies =
                config.threading().waiting().custom();
        if (strategies != null) {
            long ticket = loop.calls().enter(CallState.call(Activity.FACTORY, CallState.NO_WORKER));
            try {
                loop.idler()
                        .setStrategy(
                                Objects.requireNonNull(strategies.get(), "the idle strategy supplier returned null"));
            } finally {
                loop.calls().leave(ticket);
            }
        }
    }

    public Thread thread() {
        return thread;
    }

    public EventLoop loop() {
        return loop;
    }

    /** Whether it will run no more user code. */
    public boolean hasEnded() {
        return ended;
    }

    void markAbandoned(CallSnapshot call, boolean atShutdown) {
        abandonedCall = call;
        abandonedAtShutdown = atShutdown;
    }

    /** The call that a shutdown left running, or one that a restart gave up on and that still runs. */
    public @Nullable CallSnapshot runningCall(List<StackTraceElement> stack) {
        CallSnapshot call = abandonedCall;
        if (call == null || (ended && !abandonedAtShutdown)) {
            return null;
        }
        String activity = (abandonedAtShutdown ? "" : loop.abandoned().get(0).isIsolated() ? "isolated " : "abandoned ")
                + call.activity();
        return CallSnapshot.of(activity, thread, call.key().orElse(null), stack);
    }

    /** The worker whose call was given up on, if one was. */
    public @Nullable Worker abandonedWorker() {
        List<WorkerInstance> abandoned = loop.abandoned();
        return abandoned.isEmpty() ? null : abandoned.get(0).worker();
    }
}
