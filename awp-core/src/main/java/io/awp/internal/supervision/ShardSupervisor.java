package io.awp.internal.supervision;

import io.awp.Key;
import io.awp.OutcomeUnknownException;
import io.awp.PoolEvent;
import io.awp.WorkerContext;
import io.awp.internal.concurrent.Stacks;
import io.awp.internal.concurrent.Text;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.CallMonitor;
import io.awp.internal.dispatch.EventLoop;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.ShardWorkers;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.dispatch.WorkerThread;
import io.awp.internal.event.Activity;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Looks after one shard: it replaces the workers that die or stall, and makes up for lost signals.
 *
 * <p>In a restart, all that can fail comes first: the budget, a ring, and a thread, which starts and waits to be let in.
 * The worker then changes hands in one step, unless the shard has halted or the call has returned. So a failed attempt
 * leaves the old instance in place, and a halted shard's workers never change under the shutdown report.
 */
final class ShardSupervisor {
    private final WorkerGroup group;
    private final PoolContext context;
    private final PoolConfig.Supervision rules;
    private final Shard shard;
    private final List<Worker> workers;
    private final Remedies remedies;
    private final RestartBudget budget;
    private final ClaimWatch claimWatch;

    /** How often the shard had been reopened at the last restart. */
    private int reopenings;

    ShardSupervisor(WorkerGroup group, ShardWorkers unit, Remedies remedies) {
        this.group = group;
        this.context = group.context();
        this.rules = context.config().supervision();
        this.shard = unit.shard();
        this.workers = unit.workers();
        this.remedies = remedies;
        this.budget = new RestartBudget(rules.maxRestarts(), rules.restartWindow());
        this.claimWatch = new ClaimWatch(context, shard, remedies);
    }

    void check(long elapsedNanos) {
        context.failIfFaulty(shard);
        shard.signalRoom();
        for (int i = 0; i < workers.size(); i++) {
            Worker worker = workers.get(i);
            worker.nanosSinceProgress();
            worker.seat().wakeIfOverlooked();
            WorkerInstance instance = worker.instance();
            Throwable death = instance.hasEnded() ? instance.death() : null;
            if (death != null && mayStartRemedy()) {
                startRemedy(() -> replaceDead(instance, death));
            }
        }
        if (rules.enabled()) {
            claimWatch.check(elapsedNanos);
        }
    }

    /** Gives up on a call that has outlasted its grace. */
    void replaceStalled(Worker worker, WorkerThread thread, long ticket, long lasted) {
        if (mayStartRemedy()) {
            startRemedy(() -> abandon(worker, thread, ticket, lasted));
        }
    }

    /** Has the worker go on without a stalled call's key, if it can. Otherwise the shard waits. Returns whether it has tried. */
    boolean isolateStalled(Worker worker, WorkerThread thread, long ticket, long lasted) {
        if (!mayStartRemedy()) {
            return false;
        }
        remedies.start(this, shard, () -> isolate(worker, thread, ticket, lasted));
        return true;
    }

    private boolean mayStartRemedy() {
        return shard.fault == null && !shard.flags().has(ShardFlags.STOPPED) && !remedies.isBusyWith(this);
    }

    private void startRemedy(Runnable step) {
        try {
            remedies.start(this, shard, step);
        } catch (Remedies.NoThreadException e) {
            failForWantOfThread(e);
        }
    }

    private void replaceDead(WorkerInstance dead, Throwable death) {
        Worker worker = dead.worker();
        if (worker.instance() != dead || !mayRestart(worker, death)) {
            return;
        }
        WorkerInstance next = worker.newInstance(WorkerContext.StartReason.AFTER_ERROR);
        Event event = worker.event(PoolEvent.Kind.RESTART).causedBy(death);
        try {
            withThread(
                    worker.seat().thread(), null, spare -> shard.unlessHalted(() -> group.restart(next, event, spare)));
        } catch (Remedies.NoThreadException e) {
            failForWantOfThread(e);
        }
    }

    /** A stalled call, with the ring whose head it holds up, if any. */
    private record Stuck(
            CallMonitor.InterceptedCall call,
            CallSnapshot snapshot,
            @Nullable Ring ring) {}

    /** Returns null if the call has returned, or does not pass a test. */
    private @Nullable Stuck inspect(Worker worker, WorkerThread thread, long ticket, Predicate<Activity> test) {
        CallMonitor.InterceptedCall call = thread.loop().monitor().intercept(ticket);
        AtomicReference<@Nullable Key> key = new AtomicReference<>();
        AtomicReference<@Nullable Ring> ring = new AtomicReference<>();
        if (call == null
                || !call.whileRunning(() -> {
                    key.set(worker.keyOf(call.activity()));
                    ring.set(worker.ringHeldBy(call.activity()));
                    return worker.seat().loop() == thread.loop() && test.test(call.activity());
                })) {
            return null;
        }
        return new Stuck(call, call.snapshot(key.get(), Stacks.of(thread.thread())), ring.get());
    }

    private void isolate(Worker worker, WorkerThread thread, long ticket, long lasted) {
        boolean allowed = !budget.isSpent() && abandonedThreads() < rules.maxAbandoned();
        Stuck stuck = allowed ? inspect(worker, thread, ticket, worker::canIsolate) : null;
        if (stuck != null) {
            ByteBuffer memory = stuck.ring == null ? null : shard.allocateInPlaceOf(stuck.ring);
            Event event = worker.event(PoolEvent.Kind.RESTART).lasting(lasted).blaming(stuck.snapshot);
            leaveBehind(worker, thread, stuck, memory, event, () -> worker.canIsolate(stuck.call.activity()));
        }
    }

    private void abandon(Worker worker, WorkerThread thread, long ticket, long lasted) {
        Stuck stuck = inspect(worker, thread, ticket, any -> true);
        if (stuck == null) {
            return;
        }
        OutcomeUnknownException unknown = new OutcomeUnknownException(
                stuck.snapshot.summary() + " has not returned after " + TimeUnit.NANOSECONDS.toMillis(lasted) + " ms");
        unknown.setStackTrace(stuck.snapshot.stack().toArray(StackTraceElement[]::new));
        if (!mayRestart(worker, unknown)) {
            return;
        }
        if (abandonedThreads() >= rules.maxAbandoned()) {
            fail(
                    "a worker stalled while " + rules.maxAbandoned()
                            + " abandoned threads still ran (maxAbandonedThreads)",
                    unknown);
            return;
        }
        ByteBuffer memory;
        try {
            memory = stuck.ring == null ? null : shard.allocateInPlaceOf(stuck.ring);
        } catch (RuntimeException e) {
            fail("a ring could not be made for a restart", e);
            return;
        }
        Event event = worker.event(PoolEvent.Kind.RESTART)
                .lasting(lasted)
                .blaming(stuck.snapshot)
                .causedBy(unknown);
        try {
            leaveBehind(worker, thread, stuck, memory, event, () -> true);
        } catch (Remedies.NoThreadException e) {
            failForWantOfThread(e);
        }
    }

    private void leaveBehind(
            Worker worker,
            WorkerThread thread,
            Stuck stuck,
            @Nullable ByteBuffer memory,
            Event event,
            BooleanSupplier stillAllowed) {
        WorkerInstance next = worker.newInstance(WorkerContext.StartReason.AFTER_STALL);
        withThread(
                thread.loop().slot(),
                thread.loop(),
                spare -> stuck.call.whileRunning(() -> stillAllowed.getAsBoolean()
                        && shard.unlessHalted(() -> {
                            // This comes first, as it may fail. A fresh ring does no harm if the call keeps its worker
                            // after all.
                            if (stuck.ring != null) {
                                shard.replaceRing(stuck.ring, memory);
                            }
                            return group.leaveBehind(thread, stuck.call, stuck.snapshot, next, event, spare);
                        })));
    }

    /** Runs a restart with a spare thread, if the slot needs one. */
    private void withThread(int slot, @Nullable EventLoop avoid, Predicate<@Nullable WorkerThread> restart) {
        WorkerThread spare;
        try {
            spare = group.needsThread(slot, avoid) ? group.launch(slot) : null;
        } catch (RuntimeException | Error e) {
            throw new Remedies.NoThreadException(e);
        }
        try {
            if (restart.test(spare)) {
                budget.spend();
            }
        } finally {
            group.admitOrCancel(spare);
        }
    }

    private void failForWantOfThread(Remedies.NoThreadException e) {
        fail("a thread could not be started for a restart", Objects.requireNonNull(e.getCause()));
    }

    private long abandonedThreads() {
        return Arrays.stream(group.threads())
                .filter(thread -> thread.thread().isAlive())
                .map(WorkerThread::abandonedWorker)
                .filter(worker -> worker != null && worker.shard() == shard)
                .count();
    }

    private boolean mayRestart(Worker worker, Throwable cause) {
        if (reopenings != shard.reopenings()) {
            // Whoever reopened the shard has asked for this restart.
            reopenings = shard.reopenings();
            budget.refill();
            return true;
        }
        if (!rules.enabled()) {
            fail(worker + " died, and supervision is off", cause);
            return false;
        }
        if (budget.isSpent()) {
            fail(
                    "the restartBudget of " + rules.maxRestarts() + " in " + Duration.ofNanos(rules.restartWindow())
                            + " is spent",
                    cause);
            return false;
        }
        return true;
    }

    private void fail(String why, Throwable cause) {
        if (!shard.flags().has(ShardFlags.STOPPED)) {
            context.fail(shard, new IllegalStateException(why + ": " + Text.of(cause), cause));
        }
    }
}
