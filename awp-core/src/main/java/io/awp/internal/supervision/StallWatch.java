package io.awp.internal.supervision;

import io.awp.PoolEvent.Kind;
import io.awp.StallPolicy;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.Activity;
import io.awp.internal.worker.CallGuard;
import io.awp.internal.worker.CallSnapshot;
import io.awp.internal.worker.Worker;

/**
 * Times one worker's calls, and applies the stall policy.
 *
 * <p>A stalled call is flagged, then interrupted or quarantined, all under the shard's lock. The flag makes the worker's
 * own CAS fail, so it takes that lock on its way back, waits for the interrupt, and only then clears it.
 * So the interrupt reaches the
 * stalled call and no later one, and a quarantine cannot be lifted before it is imposed.
 */
final class StallWatch {
    private final Worker worker;
    private final Shard shard;
    private final Rules rules;
    private final EventFeed events;
    private final Stopwatch stopwatch = new Stopwatch();

    /** How long the flagged call had lasted when it was flagged. */
    private long flaggedAfter;

    private volatile long lasted;

    StallWatch(Worker worker, Rules rules, EventFeed events) {
        this.worker = worker;
        this.shard = worker.seat().crew().shard();
        this.rules = rules;
        this.events = events;
    }

    Worker worker() {
        return worker;
    }

    /** Takes one look. Returns the ticket of a call that is due to be abandoned, or {@link Stopwatch#NOTHING}. */
    long check(long elapsedNanos) {
        long state = worker.control().state();
        boolean timed = CallGuard.isCall(state) && CallGuard.activity(state) != Activity.IDLE;
        long flagged = CallGuard.flagged(state);
        long nanos = stopwatch.observe(timed ? flagged : Stopwatch.NOTHING, elapsedNanos);
        if (nanos <= rules.threshold()) {
            return Stopwatch.NOTHING;
        }
        lasted = nanos;
        if (state != flagged) {
            flaggedAfter = nanos;
            stall(state);
        } else if (rules.policy() == StallPolicy.RESTART && nanos - flaggedAfter >= rules.grace()) {
            return state;
        }
        return Stopwatch.NOTHING;
    }

    private void stall(long ticket) {
        CallSnapshot stack = worker.control().snapshot(ticket);
        synchronized (shard.lock()) {
            CallSnapshot call = worker.control().flag(ticket, stack);
            if (call == null) {
                return;
            }
            if (rules.policy() == StallPolicy.QUARANTINE) {
                shard.quarantine();
            }
            events.post(Event.of(Kind.STALL, worker).lasting(lasted).blaming(call));
            if (rules.policy() == StallPolicy.QUARANTINE) {
                events.post(Event.of(Kind.QUARANTINE, worker).lasting(lasted).blaming(call));
            } else if (rules.policy() == StallPolicy.RESTART) {
                worker.control().interruptCall();
            }
        }
    }

    /** Runs on the worker's thread, under the shard's lock, when a flagged call has returned. */
    void recovered() {
        if (rules.policy() == StallPolicy.QUARANTINE) {
            shard.liftQuarantine();
        }
        events.post(Event.of(Kind.RECOVERY, worker).lasting(lasted));
    }

    long lasted() {
        return lasted;
    }
}
