package io.awp.internal.supervision;

import io.awp.ShutdownReport;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerThread;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Watches a pool from its start to its shutdown. Its thread looks at each thread, worker and shard once an interval, and at
 * once when a worker dies. With supervision off it only fails the shards of dead workers, makes up for lost wake-ups, and
 * drives the shutdown.
 *
 * <p>It calls no user code and never blocks: whatever might, it hands to {@link Remedies}. A step that throws is logged,
 * and the round goes on with the next. It allocates nothing while all is well.
 *
 * <p>Its thread is also what keeps the JVM alive, until the report is made. The workers are daemons, so one that is
 * stuck for good cannot keep the JVM from exiting after that. It does so for a thread factory's non-daemon workers too,
 * or the JVM could exit between a worker's death and its replacement.
 */
public final class Supervisor implements Driver {

    @SuppressWarnings("UnnecessaryLambda") // It is made in advance, as the heap may be full when it is needed.
    private static final Supplier<String> STEP_FAILED = () -> "a step of supervision failed";

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final WorkerGroup group;
    private final PoolContext context;
    private final PoolConfig.Supervision rules;
    private final Thread thread;
    private final Remedies remedies;
    private final ShutdownCoordinator shutdown;
    private final List<ShardSupervisor> shards;
    private final Placement placement;
    private final Balancer balancer;
    private final Map<WorkerThread, CallWatch> watches = new HashMap<>();
    private boolean stepFailed;

    public Supervisor(WorkerGroup group) {
        this.group = group;
        this.context = group.context();
        this.rules = context.config().supervision();
        this.thread = new Thread(this::run, context.config().name() + (rules.enabled() ? "-supervisor" : "-keeper"));
        this.remedies = new Remedies(context);
        this.shutdown = new ShutdownCoordinator(group, remedies::isIdle);
        this.shards = group.shards().stream()
                .map(shard -> new ShardSupervisor(group, shard, remedies))
                .toList();
        this.placement = new Placement(group, remedies);
        this.balancer = new Balancer(group, placement);
        context.notifier().setSupervisor(thread);
    }

    /** Starts all threads, and waits until each worker is ready. */
    @Override
    public void start() {
        new Startup(group, shutdown).run(thread);
    }

    private void run() {
        long last = System.nanoTime();
        while (!shutdown.isOver()) {
            long now = System.nanoTime();
            // A round that comes very late means that this thread could not run, so perhaps nothing could.
            round(now - last > 2 * rules.interval() ? rules.interval() : now - last);
            last = now;
            pause();
        }
    }

    private void round(long elapsedNanos) {
        stepFailed = false;
        for (WorkerThread watched : group.threads()) {
            try {
                watch(watched, elapsedNanos);
            } catch (Throwable t) {
                failed(t);
            }
        }
        for (int i = 0; i < shards.size(); i++) {
            try {
                shards.get(i).check(elapsedNanos);
            } catch (Throwable t) {
                failed(t);
            }
        }
        try {
            remedies.check(elapsedNanos);
            context.notifier().startCouriersIfNeeded();
            if (!shutdown.hasBegun()) {
                placement.check();
                balancer.check();
            }
        } catch (Throwable t) {
            failed(t);
        }
        try {
            shutdown.advance();
        } catch (Throwable t) {
            failed(t);
        }
    }

    private void watch(WorkerThread watched, long elapsedNanos) {
        if (watched.loop().isClosed() && !watched.thread().isAlive()) {
            // A shutdown still needs those that it has given up on, and would gain nothing by forgetting the others.
            if (!shutdown.hasBegun()) {
                watches.remove(watched);
                group.forget(watched);
            }
            return;
        }
        CallWatch watch = watches.get(watched);
        if (watch == null) {
            watch = new CallWatch(watched, group, shards, placement, remedies, shutdown);
            watches.put(watched, watch);
        }
        watch.check(elapsedNanos);
    }

    private void failed(Throwable cause) {
        stepFailed = true;
        context.log().warn(STEP_FAILED, cause);
    }

    private void pause() {
        Thread.interrupted();
        if (!shutdown.isOver()) {
            long most =
                    shutdown.hasBegun() ? ShutdownCoordinator.POLL_NANOS : stepFailed ? RETRY_NANOS : Long.MAX_VALUE;
            LockSupport.parkNanos(this, Math.min(rules.interval(), most));
        }
    }

    @Override
    public ShutdownCoordinator shutdown() {
        return shutdown;
    }

    @Override
    public ShutdownReport awaitShutdown() {
        return shutdown.await(thread);
    }

    @Override
    public boolean isCallbackThread() {
        Thread caller = Thread.currentThread();
        return remedies.isOwnThread(caller)
                || context.notifier().couriers().stream().anyMatch(courier -> courier.thread() == caller)
                || Arrays.stream(group.threads()).anyMatch(own -> own.thread() == caller);
    }

    @Override
    public boolean isWorkerThread() {
        return Arrays.stream(group.threads())
                .anyMatch(own ->
                        own.thread() == Thread.currentThread() && !own.loop().isClosed());
    }

    @Override
    public boolean pollIfCallerIsWorker() {
        return false;
    }
}
