package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.StallPolicy;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.concurrent.Stacks;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.CallMonitor;
import io.awp.internal.dispatch.CallState;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.dispatch.WorkerThread;
import io.awp.internal.event.Activity;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.event.Notifier;
import io.awp.internal.shard.Shard;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Times one thread's calls. It has a long call's neighbours rescued, and applies the stall policy.
 *
 * <p>Time that a call spends waiting for room in a full ring is reported, but it is not held against the call. A wait
 * that leads back to the caller could never end, so {@link StallPolicy#RESTART} interrupts it and {@link StallPolicy#ISOLATE}
 * has it refused.
 */
final class CallWatch {
    /** During a shutdown, neighbours wait no longer than this, so that they can still stop by its deadline. */
    private static final long SHUTDOWN_RESCUE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** During a shutdown, an idle strategy that has slept this long is interrupted. */
    private static final long SHUTDOWN_IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long NOT_YET = -1;

    private final WorkerThread thread;
    private final WorkerGroup group;
    private final List<ShardSupervisor> shards;
    private final Placement placement;
    private final Remedies remedies;
    private final ShutdownCoordinator shutdown;
    private final PoolConfig.Supervision rules;

    // What is known of the call that was seen last.
    private long ticket = CallState.NONE;

    private volatile long lasted;
    private long lastedUnblocked;

    private long interruptedAt;
    private long isolationTriedAt;

    /** The last call that has been reported as stalled. */
    private volatile long stalledTicket = CallState.NONE;

    CallWatch(
            WorkerThread thread,
            WorkerGroup group,
            List<ShardSupervisor> shards,
            Placement placement,
            Remedies remedies,
            ShutdownCoordinator shutdown) {
        this.remedies = remedies;
        this.thread = thread;
        this.group = group;
        this.shards = shards;
        this.placement = placement;
        this.shutdown = shutdown;
        this.rules = group.context().config().supervision();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the supervisor writes; a recovering thread reads.
    void check(long elapsedNanos) {
        long seen = thread.loop().monitor().ticket();
        if (seen == CallState.NONE) {
            return;
        }
        if (seen != ticket) {
            ticket = seen;
            lasted = 0;
            lastedUnblocked = 0;
            isolationTriedAt = 0;
            interruptedAt = NOT_YET;
            return;
        }
        lasted = lasted + elapsedNanos;
        Activity activity = CallState.activity(seen);
        if (activity == Activity.IDLE && shutdown.hasBegun()) {
            var unused = thread.loop().monitor().flag(seen);
            if (lasted >= SHUTDOWN_IDLE_NANOS) {
                interrupt();
            }
        }
        Worker worker = activity.kind() == Activity.Kind.WAIT ? null : group.workerOf(thread.loop(), seen);
        if (worker == null) {
            return;
        }
        if (activity != Activity.START) {
            protectNeighbours(worker);
        }
        if (rules.enabled() && !shutdown.isAwaitedBy(thread.thread())) {
            lastedUnblocked += worker.instance().blocker() == null ? elapsedNanos : 0;
            if (lasted > rules.threshold()) {
                applyPolicy(worker);
            }
        }
    }

    private void protectNeighbours(Worker culprit) {
        if (lasted >= rules.interval() / 2) {
            placement.markHeld(thread.loop());
        }
        long patience = rules.enabled() ? rules.interval() * 3 / 2 : Long.MAX_VALUE;
        if (shutdown.hasBegun()) {
            patience = Math.min(patience, SHUTDOWN_RESCUE_NANOS);
        }
        if (lasted >= patience && thread.loop().members() > 1) {
            placement.markHeld(thread.loop());
            placement.rescue(thread, ticket, culprit);
        }
    }

    private void applyPolicy(Worker worker) {
        long seen = ticket;
        if (stalledTicket != seen && !remedies.isBusyWith(this)) {
            remedies.start(this, worker.shard(), () -> {
                CallMonitor.InterceptedCall call = thread.loop().monitor().intercept(seen);
                List<StackTraceElement> stack = call == null ? List.of() : Stacks.of(thread.thread());
                if (call != null && call.whileRunning(() -> reportStall(worker, call, stack))) {
                    stalledTicket = seen;
                }
            });
        }
        if (stalledTicket == seen && rules.policy() == StallPolicy.ISOLATE) {
            isolate(worker);
        } else if (stalledTicket == seen && rules.policy() == StallPolicy.RESTART) {
            restart(worker);
        }
    }

    /** It tries again after each further threshold, as a limit that was in the way may have lifted. */
    private void isolate(Worker worker) {
        WorkerInstance instance = worker.instance();
        if (instance.blocker() instanceof Shard full) {
            if (waitsForItself(instance)) {
                instance.markDeadlocked();
                full.wakeProducers();
            }
        } else if (worker.hasIsolator()
                && lastedUnblocked - isolationTriedAt > rules.threshold()
                && shards.get(worker.shard().index()).isolateStalled(worker, thread, ticket, lasted)) {
            isolationTriedAt = lastedUnblocked;
        }
    }

    private void restart(Worker worker) {
        if (interruptedAt == NOT_YET) {
            if (lastedUnblocked > rules.threshold() || waitsForItself(worker.instance())) {
                interrupt();
            }
        } else if (lasted - interruptedAt >= rules.grace()) {
            shards.get(worker.shard().index()).replaceStalled(worker, thread, ticket, lasted);
        }
    }

    private boolean reportStall(Worker worker, CallMonitor.InterceptedCall call, List<StackTraceElement> stack) {
        Notifier notifier = group.context().notifier();
        boolean quarantine = rules.policy() == StallPolicy.QUARANTINE;
        CallSnapshot snapshot = call.snapshot(worker.keyOf(call.activity()), stack);
        Event stall = worker.event(PoolEvent.Kind.STALL).lasting(lasted).blaming(snapshot);
        Event quarantined =
                worker.event(PoolEvent.Kind.QUARANTINE).lasting(lasted).blaming(snapshot);
        Runnable recovery = () -> {
            if (quarantine) {
                worker.shard().liftQuarantine();
            }
            notifier.post(worker.event(PoolEvent.Kind.RECOVERY).lasting(lasted));
        };

        call.markStalled(recovery);
        worker.counters().countStall();
        if (quarantine) {
            worker.shard().quarantine();
        }
        notifier.post(stall);
        if (quarantine) {
            notifier.post(quarantined);
        }
        return true;
    }

    private void interrupt() {
        CallMonitor.InterceptedCall call =
                interruptedAt == NOT_YET ? thread.loop().monitor().intercept(ticket) : null;
        if (call != null) {
            // Set first: if no thread can be had to send the interrupt, the call is still abandoned after the grace.
            interruptedAt = lasted;
            call.whileRunning(() -> {
                call.interrupt(group.context().config().name());
                return true;
            });
        }
    }

    /** Follows who waits for room from whom, through any pools. */
    private static boolean waitsForItself(Actor caller) {
        Set<Object> visited = new HashSet<>();
        ArrayDeque<Actor> waiting = new ArrayDeque<>(List.of(caller));
        while (!waiting.isEmpty()) {
            if (waiting.remove().blocker() instanceof Shard full && visited.add(full)) {
                List<Actor> needed = full.roomDependsOn();
                if (needed.contains(caller)) {
                    return true;
                }
                waiting.addAll(needed);
            }
        }
        return false;
    }
}
