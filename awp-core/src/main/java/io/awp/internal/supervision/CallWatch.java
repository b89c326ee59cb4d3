package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.StallPolicy;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.event.Notifier;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.Activity;
import io.awp.internal.worker.CallMonitor;
import io.awp.internal.worker.CallState;
import io.awp.internal.worker.Worker;
import io.awp.internal.worker.WorkerGroup;
import io.awp.internal.worker.WorkerThread;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Times one thread's calls. It has a long call's neighbours rescued, and applies the stall policy.
 *
 * <p>Time that a call spends waiting for room in a full ring is reported, but under {@link StallPolicy#RESTART} it is not
 * held against the call, unless the wait leads back to the caller and so could never end.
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
    private final ShutdownCoordinator shutdown;
    private final PoolConfig.Supervision rules;

    // What is known of the call that was seen last.
    private long ticket = CallState.NONE;
    private CallMonitor.@Nullable InterceptedCall intercepted;
    private volatile long lasted;
    private long lastedUnblocked;
    private boolean stalled;
    private long interruptedAt;

    CallWatch(
            WorkerThread thread,
            WorkerGroup group,
            List<ShardSupervisor> shards,
            Placement placement,
            ShutdownCoordinator shutdown) {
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
            intercepted = null;
            lasted = 0;
            lastedUnblocked = 0;
            stalled = false;
            interruptedAt = NOT_YET;
            return;
        }
        lasted = lasted + elapsedNanos;
        Activity activity = CallState.activity(seen);
        if (activity == Activity.IDLE && shutdown.hasBegun() && lasted >= SHUTDOWN_IDLE_NANOS) {
            interrupt();
        }
        Worker worker = activity.isWait() ? null : group.workerOf(thread.loop(), seen);
        if (worker == null) {
            return;
        }
        if (activity != Activity.START) {
            protectNeighbours();
        }
        if (rules.enabled() && !shutdown.isAwaitedBy(thread.thread())) {
            lastedUnblocked += worker.instance().blocker() == null ? elapsedNanos : 0;
            if (lasted > rules.threshold()) {
                applyPolicy(worker);
            }
        }
    }

    private void protectNeighbours() {
        if (lasted >= rules.interval() / 2) {
            placement.markHeld(thread.loop());
        }
        long patience = rules.enabled() ? rules.interval() * 3 / 2 : Long.MAX_VALUE;
        if (shutdown.hasBegun()) {
            patience = Math.min(patience, SHUTDOWN_RESCUE_NANOS);
        }
        if (lasted >= patience && group.memberCount(thread.loop()) > 1) {
            placement.markHeld(thread.loop());
            CallMonitor.InterceptedCall call = intercept();
            if (call != null) {
                placement.rescue(thread, call);
            }
        }
    }

    private CallMonitor.@Nullable InterceptedCall intercept() {
        if (intercepted == null) {
            intercepted = thread.loop().monitor().intercept(ticket);
        }
        return intercepted;
    }

    private void applyPolicy(Worker worker) {
        if (!stalled) {
            // A stack from a rescue would be too old to show where the call is stuck.
            intercepted = null;
            CallMonitor.InterceptedCall call = intercept();
            stalled = call != null && call.whileRunning(() -> reportStall(worker, call));
        }
        if (!stalled || rules.policy() != StallPolicy.RESTART) {
            return;
        }
        if (interruptedAt == NOT_YET) {
            if (lastedUnblocked > rules.threshold() || waitsForItself(worker.instance())) {
                interrupt();
            }
        } else if (lasted - interruptedAt >= rules.grace()) {
            shards.get(worker.shard().index()).replaceStalled(worker, thread, ticket, lasted);
        }
    }

    private boolean reportStall(Worker worker, CallMonitor.InterceptedCall call) {
        Notifier notifier = group.context().notifier();
        boolean quarantine = rules.policy() == StallPolicy.QUARANTINE;
        CallSnapshot snapshot = call.snapshot(worker.keyOf(call.activity()));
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
        CallMonitor.InterceptedCall call = interruptedAt == NOT_YET ? intercept() : null;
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
