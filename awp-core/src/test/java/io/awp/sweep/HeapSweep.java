package io.awp.sweep;

import java.util.SplittableRandom;

/**
 * Attempts each step with the heap full, then with a little more free each time, until it gets through. The amount grows
 * by the smallest object at first, and then by a random share of itself.
 */
final class HeapSweep {
    private static final int CRUMBS = 4096;
    private static final int MAX_ATTEMPTS = 200;

    private static Object[] ballast;
    private static Crumb crumbs;

    /** The smallest object there is: 16 bytes. */
    private record Crumb(Crumb next) {}

    private HeapSweep() {}

    /** The argument is the seed. */
    public static void main(String[] args) {
        long seed = Long.parseLong(args[0]);
        var random = new SplittableRandom(seed);
        Scenario.sweepAll(seed, scenario -> sweep(scenario, random));
    }

    private static int sweep(Scenario scenario, SplittableRandom random) {
        var subject = new Subject(scenario, 4 * MAX_ATTEMPTS);
        Step step = scenario.step();
        // The JVM allocates when it first resolves a class, so the sweep's own are resolved now.
        int stride = nextStride(step, 0, random);
        Subject.check(Subject.isExhaustion(subject.notYet), "the sweep cannot tell an OutOfMemoryError");
        subject.prepare();
        int failures = 0;
        try {
            fill();
            for (int freed = 0; ; freed += stride) {
                Throwable thrown = attempt(step, subject);
                if (thrown == null) {
                    break;
                }
                if (++failures == MAX_ATTEMPTS) {
                    throw new AssertionError("the step fails even with the heap free", thrown);
                }
                subject.follow(thrown);
                stride = nextStride(step, freed, random);
                free(stride);
                subject.hasRoom = ballast == null;
                subject.prepare();
            }
        } finally {
            ballast = null;
            crumbs = null;
        }
        subject.follow(null);
        subject.audit();
        return failures;
    }

    private static int nextStride(Step step, int freed, SplittableRandom random) {
        return 1 + random.nextInt(1 + Math.min(freed, CRUMBS) / (step.isCostly() ? 2 : 4));
    }

    private static Throwable attempt(Step step, Subject subject) {
        try {
            step.perform(subject);
            return null;
        } catch (Throwable t) {
            return t;
        }
    }

    private static void fill() {
        for (int i = 0; i < CRUMBS; i++) {
            crumbs = new Crumb(crumbs);
        }
        for (int size = 1 << 12; size > 0; size >>= 6) {
            try {
                while (true) {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                }
            } catch (OutOfMemoryError e) {
                // A smaller piece may still fit.
            }
        }
    }

    private static void free(int count) {
        for (int i = 0; i < count && crumbs != null; i++) {
            crumbs = crumbs.next();
        }
        if (crumbs == null) {
            ballast = null;
        }
    }
}
