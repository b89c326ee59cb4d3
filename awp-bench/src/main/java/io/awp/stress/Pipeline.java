package io.awp.stress;

import io.awp.ErrorPolicy;
import io.awp.RingMode;
import io.awp.StallPolicy;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * The settings of a round with two pools, where the first one's handlers pass each frame on to the second. All are drawn
 * from the seed.
 *
 * @param keepsProducers whether a worker's replacement uses the same {@code Producer}, or makes its own
 * @param faultEvery the mean number of frames between faults in either stage
 * @param cutShort whether the second pool is shut down, with no time, while the first still feeds it
 */
record Pipeline(
        long seed,
        Stage first,
        Stage second,
        boolean keepsProducers,
        boolean moves,
        int frames,
        int maxPayload,
        int faultEvery,
        boolean cutShort) {

    /** One pool's settings. No number of faults fails a shard, so every frame that is lost needs a reason of its own. */
    record Stage(RingMode mode, int workers, int threads, boolean balancing, int ringBytes, StallPolicy stallPolicy) {

        static Stage draw(SplittableRandom random, RingMode mode, int workers, StallPolicy stallPolicy) {
            return new Stage(
                    mode,
                    workers,
                    random.nextInt(1, workers + 1),
                    random.nextBoolean(),
                    Scenario.pick(random, 4096, 4096, 16_384),
                    stallPolicy);
        }

        WorkerPool.Builder builder() {
            return Scenario.impatientBuilder()
                    .ringMode(mode)
                    .workers(workers)
                    .threads(threads)
                    .balancing(balancing)
                    .ringBytes(ringBytes)
                    .stallPolicy(stallPolicy)
                    .errorPolicy(ErrorPolicy.RESTART)
                    .restartBudget(100_000, Duration.ofMinutes(1))
                    .maxAbandonedThreads(100_000);
        }
    }

    /** Whether this seed's round is a pipeline, unless it is a {@link Graph}, an {@link Isolation} or a {@link Gateway}. */
    static boolean isDrawnBy(long seed) {
        return Math.floorMod(seed, 4) == 0;
    }

    static Pipeline draw(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int workers = random.nextInt(1, 7);
        RingMode mode = Scenario.pick(random, RingMode.SPSC, RingMode.MPSC);
        // With equal numbers of shards a key has the same shard in both pools, so each ring has one producer.
        int secondWorkers = mode.isMultiProducer() ? random.nextInt(1, 4) : workers;
        int maxPayload = Scenario.pick(random, 48, 300, 1024);
        int frames = Scenario.pick(random, 250_000, 1_000_000) / Math.max(128, maxPayload);
        return new Pipeline(
                seed,
                Stage.draw(random, Scenario.pick(random, RingMode.SPSC, RingMode.MPSC), workers, StallPolicy.RESTART),
                Stage.draw(
                        random,
                        mode,
                        secondWorkers,
                        Scenario.pick(
                                random,
                                StallPolicy.RESTART,
                                StallPolicy.RESTART,
                                StallPolicy.REPORT,
                                StallPolicy.ISOLATE)),
                random.nextBoolean(),
                random.nextBoolean(),
                frames,
                maxPayload,
                frames / Scenario.pick(random, 10, 40),
                random.nextInt(4) == 0);
    }
}
