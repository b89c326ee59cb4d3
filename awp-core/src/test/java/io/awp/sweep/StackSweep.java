package io.awp.sweep;

import java.util.SplittableRandom;

/**
 * Attempts each step with no stack left, then with a little more each time, until it has long stopped overflowing. This
 * class must stay interpreted, so that its frames keep their size.
 */
final class StackSweep {
    /** An interpreted frame has about this many words, and each wide frame shifts the stack by one. */
    private static final int SHIFTS = 14;

    /** Overflows after a commit are swallowed, so the sweep goes on for this many frames past the last throw. */
    private static final int QUIET_FRAMES = 24;

    private static final int MAX_IDS = 1 << 16;

    private final Scenario scenario;
    private final Step step;
    private Subject subject;
    private boolean armed;
    private Throwable thrown;

    private StackSweep(Scenario scenario) {
        this.scenario = scenario;
        this.step = scenario.step();
        this.subject = new Subject(scenario, MAX_IDS);
    }

    /** The arguments are the seed, and how often to run a step first so that it is compiled. */
    public static void main(String[] args) {
        long seed = Long.parseLong(args[0]);
        var random = new SplittableRandom(seed);
        Scenario.sweepAll(seed, scenario -> new StackSweep(scenario).run(random, Integer.parseInt(args[1])));
    }

    private int run(SplittableRandom random, int warmUps) {
        int limit = deepest();
        armed = true;
        for (int i = 1; i <= (step.isCostly() ? warmUps / 200 : warmUps); i++) {
            attempt(0, 0);
            if (step.isCostly() || i % 100 == 0) {
                settle();
            }
        }
        int overflows = 0;
        for (int depth = limit, quiet = 0; quiet < QUIET_FRAMES; depth--, quiet++) {
            Subject.check(depth > SHIFTS, "the step overflows at any depth");
            // Near the limit, where the paths that have no guard overflow, it tries every word.
            boolean everyWord = !step.isCostly() && limit - depth < QUIET_FRAMES;
            for (int shift = 0; shift < (everyWord ? SHIFTS : 1); shift++) {
                if (attempt(depth, everyWord ? shift : random.nextInt(SHIFTS))) {
                    overflows++;
                    quiet = 0;
                }
            }
            settle();
        }
        subject.audit();
        Subject.check(overflows > 0, "nothing overflowed");
        return overflows;
    }

    private void settle() {
        if (subject.isOpen()) {
            subject.requireFlow();
        } else {
            subject.audit();
            subject = new Subject(scenario, MAX_IDS);
        }
    }

    /** Returns whether the stack overflowed. */
    private boolean attempt(int depth, int shift) {
        subject.prepare();
        descend(depth, shift);
        subject.follow(thrown);
        return thrown instanceof StackOverflowError || (thrown != null && thrown.getCause() != null);
    }

    private int deepest() {
        int fits = 0;
        for (int stride = 1 << 12; stride > 0; stride /= 2) {
            descend(fits + stride, 0);
            fits += thrown == null ? stride : 0;
        }
        return fits;
    }

    private void descend(int depth, int shift) {
        thrown = null;
        try {
            wide(depth, shift, 0);
        } catch (Throwable t) {
            thrown = t;
        }
    }

    /** Its frame has one word more than that of {@link #narrow}. */
    private void wide(int depth, int shift, int made) {
        if (made < shift) {
            wide(depth, shift, made + 1);
        } else {
            narrow(depth, made);
        }
    }

    private void narrow(int depth, int made) {
        if (made < depth) {
            narrow(depth, made + 1);
        } else if (armed) {
            step.perform(subject);
        }
    }
}
