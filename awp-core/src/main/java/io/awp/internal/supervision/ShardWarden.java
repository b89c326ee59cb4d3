package io.awp.internal.supervision;

import io.awp.OutcomeUnknownException;
import io.awp.PoolEvent.Kind;
import io.awp.WorkerContext.StartReason;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Gate;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.CallSnapshot;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Overseer;
import io.awp.internal.worker.Seat;
import io.awp.internal.worker.Worker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Starts one shard's workers, and replaces those that die or stall.
 *
 * <p>All that can fail comes first: the budget, a ring, and a thread, which starts and waits to be let in. The seat then
 * changes hands in one step under the shard's lock, unless the shard has halted or the call has returned. So a failed
 * attempt leaves the old worker in place, and a halted shard's workers never change under the shutdown report.
 */
final class ShardWarden implements Overseer {
    private final Crew crew;
    private final Shard shard;
    private final Rules rules;
    private final EventFeed events;
    private final Runnable wakeSupervisor;
    private final RestartBudget budget;
    private final ClaimWatch claimWatch;

    /** One for each seat's current worker. */
    private final AtomicReferenceArray<StallWatch> watches;

    /** Workers without a seat whose threads may still be alive. */
    private final List<Worker> former = new CopyOnWriteArrayList<>();

    ShardWarden(Crew crew, ClaimRegistry claims, Rules rules, EventFeed events, Runnable wakeSupervisor) {
        this.crew = crew;
        this.shard = crew.shard();
        this.rules = rules;
        this.events = events;
        this.wakeSupervisor = wakeSupervisor;
        this.budget = new RestartBudget(rules.maxRestarts(), rules.restartWindow());
        this.claimWatch = new ClaimWatch(crew, claims, rules.threshold(), events);
        this.watches = new AtomicReferenceArray<>(crew.seats().size());
    }

    /** Returns a worker that waits to be {@linkplain Worker#admit admitted}. */
    Worker startFirstWorker(Seat seat) {
        Worker worker = launch(seat, StartReason.POOL_START);
        install(worker);
        return worker;
    }

    private Worker launch(Seat seat, StartReason reason) {
        Worker worker = new Worker(seat, reason, this, rules.threadFactory());
        worker.thread().start();
        return worker;
    }

    private void install(Worker worker) {
        watches.set(worker.seat().place(), new StallWatch(worker, rules, events));
        worker.takeSeat();
    }

    /**
     * One round, on the supervisor's thread. It allocates nothing while all is well.
     *
     * @param excused threads that wait for the shutdown report, which is no stall
     */
    void check(long elapsedNanos, Predicate<Thread> excused) {
        if (!former.isEmpty()) {
            former.removeIf(worker -> !worker.thread().isAlive());
        }
        for (int i = 0; i < watches.length(); i++) {
            StallWatch watch = watches.get(i);
            Worker worker = watch.worker();
            worker.seat().nanosSinceProgress();
            Throwable death = worker.hasExited() ? worker.death() : null;
            if (death != null) {
                replaceDead(worker, death);
            } else if (rules.enabled() && !excused.test(worker.thread())) {
                long ticket = watch.check(elapsedNanos);
                if (ticket != Stopwatch.NOTHING) {
                    replaceStalled(worker, ticket, watch.lasted());
                }
            }
        }
        if (rules.enabled()) {
            claimWatch.check(elapsedNanos);
        }
    }

    private void replaceDead(Worker dead, Throwable death) {
        if (mayRestart(dead, death)) {
            replace(dead, StartReason.AFTER_ERROR, Event.of(Kind.RESTART, dead).causedBy(death), () -> true);
        }
    }

    private void replaceStalled(Worker stuck, long ticket, long nanos) {
        if (shard.gate().has(Gate.HALTED)) {
            return;
        }
        CallSnapshot call = stuck.control().stalledCall(ticket);
        OutcomeUnknownException unknown = new OutcomeUnknownException(call.summary() + " has not returned after "
                + Duration.ofNanos(nanos).toMillis() + " ms");
        unknown.setStackTrace(call.stack().toArray(StackTraceElement[]::new));
        if (stuck.control().state() != ticket || !mayRestart(stuck, unknown)) {
            return;
        }
        if (former.stream().filter(Worker::isAbandoned).count() >= rules.maxAbandoned()) {
            fail(
                    "a worker stalled while " + rules.maxAbandoned()
                            + " abandoned threads still ran (maxAbandonedThreads)",
                    unknown);
            return;
        }
        Ring fresh;
        try {
            fresh = stuck.seat().holdsCurrentRing() && !shard.gate().has(Gate.CLOSED)
                    ? shard.rings().newRing()
                    : null;
        } catch (RuntimeException | Error e) {
            fail("a ring could not be made for a restart", e);
            return;
        }
        Event event = Event.of(Kind.RESTART, stuck).lasting(nanos).blaming(call).causedBy(unknown);
        replace(stuck, StartReason.AFTER_STALL, event, () -> stuck.control().abandon(ticket, unknown, fresh));
    }

    private boolean mayRestart(Worker old, Throwable cause) {
        if (shard.gate().has(Gate.HALTED)) {
            return false;
        }
        if (!rules.enabled()) {
            fail(old + " died, and supervision is off", cause);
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

    private void replace(Worker old, StartReason reason, Event event, BooleanSupplier vacateSeat) {
        Worker next;
        try {
            next = launch(old.seat(), reason);
        } catch (RuntimeException | Error e) {
            fail("a thread could not be started for a restart", e);
            return;
        }
        synchronized (shard.lock()) {
            if (shard.gate().has(Gate.HALTED) || !vacateSeat.getAsBoolean()) {
                former.add(next);
                next.cancel();
                return;
            }
            former.add(old);
            budget.spend();
            old.seat().countRestart();
            events.post(event);
            install(next);
            next.admit();
        }
    }

    private void fail(String why, Throwable cause) {
        fail(new IllegalStateException(why + ": " + cause, cause));
    }

    @Override
    public void fail(Throwable cause) {
        fail(shard, cause, events);
    }

    /** Fails a shard, and tells the listener unless it had failed already. */
    static void fail(Shard shard, Throwable cause, EventFeed events) {
        if (shard.fail(cause)) {
            events.post(Event.of(Kind.SHARD_FAILURE, shard).causedBy(cause));
        }
    }

    @Override
    public void recovered(Worker worker) {
        watches.get(worker.seat().place()).recovered();
    }

    @Override
    public void pinFailed(Worker worker, Throwable cause) {
        events.post(Event.of(Kind.PIN_FAILURE, worker).causedBy(cause));
    }

    @Override
    public void ended(Worker worker) {
        wakeSupervisor.run();
    }

    Crew crew() {
        return crew;
    }

    List<Worker> former() {
        return former;
    }

    /** The seats' workers, then those without a seat. */
    Stream<Worker> workers() {
        synchronized (shard.lock()) {
            return Stream.concat(crew.seats().stream().map(Seat::worker), former.stream()).toList().stream();
        }
    }

    /** Whether a shutdown has nothing more to wait for here. */
    boolean isAtRest(Predicate<Thread> excused) {
        synchronized (shard.lock()) {
            boolean halted = shard.gate().has(Gate.HALTED);
            return crew.seats().stream()
                            .map(Seat::worker)
                            .allMatch(w -> excused.test(w.thread()) || (w.hasExited() && (halted || w.death() == null)))
                    && former.stream().allMatch(w -> excused.test(w.thread()) || w.hasEnded());
        }
    }
}
