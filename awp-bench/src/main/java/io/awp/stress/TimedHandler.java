package io.awp.stress;

import io.awp.Frame;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import java.util.SplittableRandom;

/** One key's handler in a {@link Gateway}: it checks each frame, keeps a model of its timers, and now and then misbehaves. */
final class TimedHandler implements KeyHandler {
    private static final int TIMERS = 3;
    private static final long MAX_DELAY_NANOS = 500_000;

    private final Gateway gateway;
    private final KeyContext context;
    private final GatewayLedger ledger;
    private final KeyBook book;
    private final Violations violations;
    private final SplittableRandom random;

    // Plain, as a user's would be: the calls of one handler never overlap.
    private final long[] deadlines = new long[TIMERS];
    private final boolean[] armed = new boolean[TIMERS];
    private boolean ended;

    TimedHandler(Gateway gateway, KeyContext context, long seed, GatewayLedger ledger, Violations violations) {
        this.gateway = gateway;
        this.context = context;
        this.ledger = ledger;
        this.book = ledger.book(context.key());
        this.violations = violations;
        this.random = new SplittableRandom(seed);
        book.handlerMade(context.startReason());
        if (random.nextInt(gateway.faultEvery()) == 0) {
            FaultyHandler.stall(random);
        }
    }

    @Override
    public void onFrame(Frame frame) {
        ledger.mark(frame, GatewayLedger.Step.BEGUN);
        if (ended || !frame.key().equals(context.key())) {
            violations.add(frame + " went to a handler that has ended, or is another key's: " + context);
        }
        if (act() && ledger.identify(frame) == null) {
            violations.add(frame + " changed under a stalled call");
        }
        changeATimer();
    }

    @Override
    public void onTimer(int timer, long deadlineNanos) {
        if (ended || !armed[timer] || deadlines[timer] != deadlineNanos) {
            violations.add("timer " + timer + " of " + context.key() + " fired for a deadline that is not set");
        } else if (System.nanoTime() - deadlineNanos < 0) {
            violations.add("timer " + timer + " of " + context.key() + " fired early");
        }
        armed[timer] = false;
        act();
        if (random.nextBoolean()) {
            changeATimer();
        }
    }

    @Override
    public void onRetired() {
        ended = true;
        book.retired();
    }

    private void changeATimer() {
        int timer = random.nextInt(TIMERS);
        armed[timer] = random.nextInt(4) != 0;
        if (armed[timer]) {
            deadlines[timer] = context.nanoTime() + random.nextLong(-MAX_DELAY_NANOS / 8, MAX_DELAY_NANOS);
            context.schedule(timer, deadlines[timer]);
        } else {
            context.cancel(timer);
        }
    }

    private boolean act() {
        try {
            return maybeMisbehave(random, gateway.faultEvery(), book);
        } catch (FaultyHandler.PlannedError e) {
            ended = true;
            throw e;
        }
    }

    /** Now and then throws or stalls, in a call for the book's key. Returns whether it stalled. */
    static boolean maybeMisbehave(SplittableRandom random, int faultEvery, KeyBook book) {
        if (random.nextInt(faultEvery) != 0) {
            return false;
        }
        switch (random.nextInt(4)) {
            case 0 -> throw new FaultyHandler.PlannedException();
            case 1 -> {
                book.cause(KeyContext.StartReason.AFTER_ERROR);
                throw new FaultyHandler.PlannedError();
            }
            default -> FaultyHandler.stall(random);
        }
        return true;
    }
}
