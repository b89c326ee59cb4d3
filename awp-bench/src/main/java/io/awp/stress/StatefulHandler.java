package io.awp.stress;

import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.stress.IsolationLedger.Entry;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** One key's handler in an {@link Isolation}. It counts frames, sets timers and passes frames on, and any call may get stuck. */
final class StatefulHandler implements KeyHandler {
    private static final int TIMERS = 3;
    private static final long STALL_NANOS = 5 * Scenario.STALL_THRESHOLD.toNanos();

    private final Isolation isolation;
    private final KeyContext context;
    private final IsolationLedger ledger;
    private final KeyHistory history;
    private final Violations violations;
    private final SplittableRandom random;
    private int frames;

    StatefulHandler(Isolation isolation, KeyContext context, long seed, IsolationLedger ledger, Violations violations) {
        this.isolation = isolation;
        this.context = context;
        this.ledger = ledger;
        this.history = ledger.history(context.key());
        this.violations = violations;
        this.random = new SplittableRandom(seed);
        history.handlerMade(context);
        hook("the factory", () -> {
            stallRarely();
            changeATimer();
        });
    }

    @Override
    public void onFrame(Frame frame) {
        Entry entry = ledger.identify(frame);
        if (entry == null) {
            return;
        }
        if (!frame.key().equals(context.key())) {
            violations.add(frame + " went to the handler of " + context.key());
        }
        entry.call(() -> {
            history.frameCounted(frames++);
            changeATimer();
            boolean stalled = misbehaveRarely();
            if (stalled) {
                if (!entry.equals(ledger.identify(frame))) {
                    violations.add(entry + " changed under a stalled call");
                }
                changeATimer();
            }
            if (isolation.mode().isMultiProducer() && random.nextInt(stalled ? 2 : 16) == 0) {
                passOn();
            }
        });
    }

    @Override
    public void onTimer(int timer, long deadlineNanos) {
        hook("timer " + timer, () -> {
            history.timerFired(timer, deadlineNanos);
            misbehaveRarely();
            if (random.nextBoolean()) {
                changeATimer();
            }
        });
    }

    @Override
    public void onRetired() {
        hook("onRetired", () -> {
            history.retired();
            stallRarely();
        });
    }

    private void hook(String name, Runnable body) {
        history.enter(name);
        try {
            body.run();
        } finally {
            history.leave();
        }
    }

    private void changeATimer() {
        int timer = random.nextInt(TIMERS);
        try {
            if (random.nextInt(4) == 0) {
                context.cancel(timer);
                history.timerCancelled(timer);
            } else {
                long most = random.nextInt(4) == 0 ? STALL_NANOS : STALL_NANOS / 40;
                long deadline = context.nanoTime() + random.nextLong(-most / 8, most);
                context.schedule(timer, deadline);
                history.timerSet(timer, deadline);
            }
        } catch (IllegalStateException e) {
            // Only a shutdown that runs out of time gives up on a call.
            if (isolation.ending().drains()) {
                violations.threw("a change of a timer of " + context.key(), e);
            }
        }
    }

    /** Submits to its own pool, which a drain must accept. */
    private void passOn() {
        WorkerPool pool = context.worker().pool();
        Key key = pool.key(Gateway.ORDERED_FEED, "S" + random.nextInt(isolation.symbols()));
        Entry entry = ledger.newFrame(key, IsolationLedger.HANDLERS);
        byte[] payload = IsolationLedger.payload(entry.id);
        try {
            if (pool.trySubmit(key, payload, 0, payload.length, entry.id)) {
                entry.accepted();
            }
        } catch (RetiredKeyException e) {
            // A producer has just retired the key.
        } catch (RejectedException e) {
            if (isolation.ending().drains() && !isolation.failsShards()) {
                violations.threw("a handler's own submit", e);
            }
        }
    }

    /** Returns whether it stalled. */
    private boolean misbehaveRarely() {
        boolean awaits = random.nextInt(2 * isolation.faultEvery()) == 0;
        if (awaits) {
            awaitIsolation();
        }
        return maybeMisbehave(random, awaits ? 2 : 2 * isolation.faultEvery()) || awaits;
    }

    /** A stall of a fixed length would seldom be long enough on a busy machine. Not every call can be isolated, though. */
    private void awaitIsolation() {
        WorkerContext before = context.worker();
        long giveUpAt = System.nanoTime() + 4 * STALL_NANOS;
        while (before.equals(context.worker()) && giveUpAt - System.nanoTime() > 0) {
            LockSupport.parkNanos(STALL_NANOS / 20);
        }
    }

    private void stallRarely() {
        if (random.nextInt(32) == 0) {
            stall(random);
        }
    }

    /** Now and then stalls, throws, or does both. Returns whether it stalled. */
    static boolean maybeMisbehave(SplittableRandom random, int faultEvery) {
        if (random.nextInt(faultEvery) != 0) {
            return false;
        }
        boolean stalls = random.nextInt(4) != 0;
        if (stalls) {
            stall(random);
        }
        if (stalls && random.nextInt(4) != 0) {
            return true;
        }
        if (random.nextBoolean()) {
            throw new FaultyHandler.PlannedError();
        }
        throw new FaultyHandler.PlannedException();
    }

    /** Often ends just as the supervisor acts. It keeps an interrupt, for the history to find. */
    static void stall(SplittableRandom random) {
        long until = System.nanoTime() + random.nextLong(STALL_NANOS / 5, STALL_NANOS);
        while (until - System.nanoTime() > 0) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }
}
