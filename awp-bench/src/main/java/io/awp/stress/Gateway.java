package io.awp.stress;

import io.awp.ErrorPolicy;
import io.awp.RingMode;
import io.awp.StallPolicy;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * The settings of a round with a conflated feed, units, urgent tasks and a handler for each key. All are drawn from the seed.
 *
 * @param steps the number of frames, units and tasks that each producer tries to send
 * @param faultEvery the mean number of calls between faults
 * @param retireEvery the mean number of steps between a producer's retirements
 */
record Gateway(
        long seed,
        RingMode mode,
        int workers,
        int threads,
        int ringBytes,
        WaitStrategy waiting,
        boolean timestamps,
        int producers,
        int symbols,
        int steps,
        int faultEvery,
        int retireEvery,
        StallPolicy stallPolicy,
        int restartBudget,
        Scenario.Ending ending) {
    static final String CONFLATED_FEED = "quotes";
    static final String ORDERED_FEED = "trades";
    static final int MAX_PAYLOAD = 160;
    static final int MAX_UNIT = 5;

    /** Whether this seed's round is a gateway, unless it is a {@link Graph} or an {@link Isolation}. */
    static boolean isDrawnBy(long seed) {
        return Math.floorMod(seed, 5) == 1;
    }

    static Gateway draw(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int workers = random.nextInt(1, 6);
        int producers = random.nextInt(1, 5);
        int steps = Scenario.pick(random, 4_000, 20_000);
        return new Gateway(
                seed,
                producers == 1 ? RingMode.SPSC : RingMode.MPSC,
                workers,
                random.nextInt(1, workers + 1),
                Scenario.pick(random, 4096, 4096, 65_536),
                Scenario.pick(random, WaitStrategy.parking(), WaitStrategy.parking(), WaitStrategy.yielding()),
                random.nextInt(4) == 0,
                producers,
                Scenario.pick(random, 1, 4, 32),
                steps / producers,
                steps / Scenario.pick(random, 2, 10, 40),
                Scenario.pick(random, 20, 200, 2_000),
                Scenario.pick(
                        random, StallPolicy.RESTART, StallPolicy.RESTART, StallPolicy.QUARANTINE, StallPolicy.REPORT),
                random.nextInt(12) == 0 ? random.nextInt(3) : 100_000,
                Scenario.pick(random, Scenario.Ending.values()));
    }

    WorkerPool.Builder builder() {
        return Scenario.impatientBuilder()
                .ringMode(mode)
                .workers(workers)
                .threads(threads)
                .ringBytes(ringBytes)
                .waitStrategy(waiting)
                .timestamps(timestamps)
                .conflatedFeeds(MAX_PAYLOAD, CONFLATED_FEED)
                .stallPolicy(stallPolicy)
                .errorPolicy(ErrorPolicy.RESTART)
                .restartBudget(restartBudget, Duration.ofMinutes(1));
    }
}
