package io.awp.stress;

import io.awp.ErrorPolicy;
import io.awp.RingMode;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * The settings of a round with a handler for each key, under the default stall policy. All are drawn from the seed.
 *
 * @param steps the number of frames, batches and tasks that each producer tries to send
 * @param faultEvery the mean number of calls between faults
 * @param rareEvery the mean number of steps between a producer's retirements, and between its frames for all shards
 * @param skipPercent the share of a failed shard's reopenings that skip its frame
 * @param restartBudget the number of calls that a shard may isolate, after which it waits for them
 */
record Isolation(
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
        int rareEvery,
        ErrorPolicy errorPolicy,
        int skipPercent,
        int restartBudget,
        Scenario.Ending ending) {

    /** Whether this seed's round is one of these, unless it is a {@link Graph}. One in three is. */
    static boolean isDrawnBy(long seed) {
        return Math.floorMod(seed, 3) == 2;
    }

    static Isolation draw(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int workers = random.nextInt(1, 5);
        int producers = random.nextInt(1, 4);
        int steps = Scenario.pick(random, 2_000, 8_000);
        return new Isolation(
                seed,
                producers == 1 && random.nextBoolean() ? RingMode.SPSC : RingMode.MPSC,
                workers,
                random.nextInt(1, workers + 1),
                Scenario.pick(random, 4096, 16_384, 262_144),
                Scenario.pick(random, WaitStrategy.parking(), WaitStrategy.parking(), WaitStrategy.yielding()),
                random.nextInt(4) == 0,
                producers,
                Scenario.pick(random, 2, 8, 32),
                steps / producers,
                steps / Scenario.pick(random, 10, 40, 100),
                Scenario.pick(random, 50, 500, 5_000),
                random.nextInt(3) == 0 ? ErrorPolicy.FAIL_SHARD : ErrorPolicy.CONTINUE,
                Scenario.pick(random, 0, 50, 100),
                random.nextInt(12) == 0 ? random.nextInt(3) : 100_000,
                random.nextInt(3) == 0
                        ? Scenario.Ending.AFTER_PRODUCERS
                        : Scenario.pick(random, Scenario.Ending.values()));
    }

    WorkerPool.Builder builder() {
        return Scenario.impatientBuilder()
                .ringMode(mode)
                .workers(workers)
                .threads(threads)
                .ringBytes(ringBytes)
                .waitStrategy(waiting)
                .timestamps(timestamps)
                .conflatedFeeds(Gateway.MAX_PAYLOAD, Gateway.CONFLATED_FEED)
                .errorPolicy(errorPolicy)
                .restartBudget(restartBudget, Duration.ofMinutes(1));
    }

    boolean failsShards() {
        return errorPolicy == ErrorPolicy.FAIL_SHARD;
    }
}
