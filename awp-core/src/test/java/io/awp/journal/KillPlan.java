package io.awp.journal;

import java.util.List;
import java.util.SplittableRandom;

/**
 * The settings of one recording JVM, which it and the test both derive from a seed.
 *
 * @param recordLimit the limit on the journal, or 0 for the default
 * @param slowOneIn one frame in this many takes its handler a while
 * @param killStep the step of the first producer after which the JVM is killed
 * @param killDelayNanos how long after
 */
record KillPlan(
        long seed,
        Finale finale,
        boolean singleProducer,
        boolean stalls,
        long recordLimit,
        int producers,
        int workers,
        int threads,
        int ringBytes,
        boolean perKey,
        boolean errors,
        boolean conflation,
        boolean timestamps,
        Jit jit,
        int slowOneIn,
        int killStep,
        long killDelayNanos) {

    /** What the first producer does at the kill step. */
    enum Finale {
        /** It carries on. */
        NONE,
        /** It writes a claim and never ends it, while the others go on behind it. */
        OPEN_CLAIM,
        /** It submits a frame whose handler never returns. */
        STUCK_CALL
    }

    /** How the JVM compiles the pool's code. */
    enum Jit {
        /** Not at all, which widens the gaps between its stores, so that more kills fall in them. */
        NONE("-XX:TieredStopAtLevel=1", "-XX:CompileCommand=exclude,io.awp.internal.*::*"),
        QUICK("-XX:TieredStopAtLevel=1"),
        /** With the compiler that reorders stores most freely. It needs a longer run. */
        OPTIMIZING("-XX:TieredStopAtLevel=4");

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        final List<String> flags;

        Jit(String... flags) {
            this.flags = List.of(flags);
        }
    }

    /** The main choices go by remainders, so that any 20 seeds in a row meet each of them. */
    static KillPlan of(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int producers = random.nextInt(1, KillBooks.MAX_PRODUCERS + 1);
        boolean singleProducer = Math.floorMod(seed, 3) == 0;
        int workers = random.nextInt(singleProducer ? producers : 1, 5);
        Finale finale = switch (Math.floorMod(seed, 5)) {
            case 0 -> Finale.OPEN_CLAIM;
            case 1 -> Finale.STUCK_CALL;
            default -> Finale.NONE;
        };
        long limitPerShard = switch (Math.floorMod(seed, 7)) {
            case 0, 3 -> 64 << 10;
            case 1, 5 -> 1 << 20;
            default -> 0;
        };
        Jit usual = random.nextBoolean() ? Jit.QUICK : Jit.NONE;
        Jit jit = Math.floorMod(seed, 17) == 9 ? Jit.OPTIMIZING : usual;
        int killStep = random.nextInt(10) == 0 ? random.nextInt(50) : random.nextInt(1_500, 5_000);
        return new KillPlan(
                seed,
                finale,
                singleProducer,
                Math.floorMod(seed, 4) == 0,
                limitPerShard * workers,
                producers,
                workers,
                random.nextInt(1, workers + 1),
                4096 << (2 * random.nextInt(3)),
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextInt(4) != 0,
                random.nextBoolean(),
                jit,
                random.nextBoolean() ? 30 : 3_000,
                switch (jit) {
                    case NONE -> killStep / 3;
                    case QUICK -> killStep;
                    case OPTIMIZING -> killStep + 20_000;
                },
                random.nextLong(3_000_000));
    }
}
