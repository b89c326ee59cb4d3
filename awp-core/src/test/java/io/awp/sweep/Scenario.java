package io.awp.sweep;

import io.awp.RingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** One step on one kind of pool. */
record Scenario(Step step, RingMode mode, boolean threadless) {

    static List<Scenario> all() {
        List<Scenario> all = new ArrayList<>();
        for (Step step : Step.values()) {
            for (RingMode mode : List.of(RingMode.SPSC, RingMode.MPSC)) {
                switch (step) {
                    case POLL, FAILING_POLL -> all.add(new Scenario(step, mode, true));
                    case RESTART -> all.add(new Scenario(step, mode, false));
                    case SHUTDOWN -> {
                        all.add(new Scenario(step, mode, true));
                        all.add(new Scenario(step, mode, false));
                    }
                    // A producer's code is the same in both kinds of pool, so each ring mode takes one of them.
                    default -> all.add(new Scenario(step, mode, all.size() % 4 == 0 || all.size() % 4 == 3));
                }
            }
        }
        return all;
    }

    /** Runs a sweep, which returns how many of its attempts threw, on every scenario. */
    static void sweepAll(long seed, ToIntFunction<Scenario> sweep) {
        for (Scenario scenario : all()) {
            try {
                System.out.println("swept " + scenario.describe() + ": " + sweep.applyAsInt(scenario) + " threw");
            } catch (RuntimeException | Error e) {
                throw new AssertionError(scenario.describe() + " failed with seed " + seed, e);
            }
        }
    }

    private String describe() {
        return step + " on " + mode + (threadless ? ", threadless" : "");
    }
}
