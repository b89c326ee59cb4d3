package io.awp.stress;

import io.awp.ErrorPolicy;
import io.awp.RingMode;
import io.awp.StallPolicy;
import io.awp.Timing;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.SplittableRandom;
import org.agrona.concurrent.BackoffIdleStrategy;

/**
 * One round's settings, all drawn from its seed.
 *
 * @param frames the number that each producer tries to send
 * @param faultEvery the mean number of frames between faults in the handler
 * @param threads the number of threads that the workers share, unless there are several workers on a shard
 * @param retireEvery the mean number of frames between a producer's retirements
 * @param handOverEvery the mean number of frames after which a producer changes its thread
 */
record Scenario(
        long seed,
        RingMode mode,
        int shards,
        int workersPerShard,
        int ringBytes,
        WaitStrategy waiting,
        boolean timestamps,
        Timing timing,
        boolean ticks,
        boolean tasks,
        int producers,
        int frames,
        int maxPayload,
        int faultEvery,
        StallPolicy stallPolicy,
        ErrorPolicy errorPolicy,
        int restartBudget,
        Ending ending,
        int threads,
        boolean balancing,
        boolean moves,
        int retireEvery,
        int handOverEvery) {
    static final Duration STALL_THRESHOLD = Duration.ofMillis(4);

    /** How a round ends. All but the first race the producers. */
    enum Ending {
        AFTER_PRODUCERS,
        DRAIN,
        NO_TIME,
        HALT;

        boolean drains() {
            return this == AFTER_PRODUCERS || this == DRAIN;
        }
    }

    static Scenario draw(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        RingMode mode = pick(random, RingMode.values());
        int shards = pick(random, 1, 2, 3, 4, 4, 8);
        int ringBytes = 4096 << pick(random, 0, 0, 2, 4, 6, 8);
        int maxPayload = Math.min(ringBytes / 4, pick(random, 48, 112, 300, 1024, 16_384));
        int producers = random.nextInt(1, (mode.isMultiProducer() ? 6 : shards) + 1);
        int frames = Math.min(ringBytes * 256 / maxPayload, 400_000) / producers;
        return new Scenario(
                seed,
                mode,
                shards,
                mode.isMultiConsumer() ? random.nextInt(1, 4) : 1,
                ringBytes,
                pick(
                        random,
                        WaitStrategy.parking(),
                        WaitStrategy.parking(),
                        WaitStrategy.yielding(),
                        WaitStrategy.idling(BackoffIdleStrategy::new)),
                random.nextInt(4) == 0,
                pick(random, Timing.values()),
                random.nextInt(4) == 0,
                random.nextInt(4) == 0,
                producers,
                frames,
                maxPayload,
                Math.max(1, frames * producers / pick(random, 1, 10, 40)),
                pick(
                        random,
                        StallPolicy.RESTART,
                        StallPolicy.RESTART,
                        StallPolicy.QUARANTINE,
                        StallPolicy.REPORT,
                        StallPolicy.ISOLATE),
                random.nextInt(12) == 0
                        ? ErrorPolicy.FAIL_SHARD
                        : pick(random, ErrorPolicy.RESTART, ErrorPolicy.RESTART, ErrorPolicy.CONTINUE),
                random.nextInt(12) == 0 ? random.nextInt(3) : 100_000,
                random.nextBoolean() ? Ending.AFTER_PRODUCERS : pick(random, Ending.values()),
                random.nextInt(3) == 0 ? shards : random.nextInt(1, shards + 1),
                random.nextBoolean(),
                random.nextInt(3) != 0,
                pick(random, 20, 200, 2_000),
                Math.max(1, frames / pick(random, 1, 5, 20)));
    }

    @SafeVarargs
    static <T> T pick(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Returns a builder whose supervisor acts within milliseconds, and logs nothing. */
    static WorkerPool.Builder impatientBuilder() {
        return WorkerPool.builder()
                .stallThreshold(STALL_THRESHOLD)
                .stallGrace(STALL_THRESHOLD.dividedBy(2))
                .supervisorInterval(STALL_THRESHOLD.dividedBy(4))
                .listener(event -> {});
    }

    WorkerPool.Builder builder() {
        WorkerPool.Builder builder = impatientBuilder()
                .timing(timing)
                .ringMode(mode)
                .workers(workers())
                .workersPerShard(workersPerShard)
                .ringBytes(ringBytes)
                .waitStrategy(waiting)
                .timestamps(timestamps)
                .stallPolicy(stallPolicy)
                .errorPolicy(errorPolicy)
                .restartBudget(restartBudget, Duration.ofMinutes(1));
        if (isOrdered()) {
            builder.threads(threads).balancing(balancing);
        }
        return ticks ? builder.tickInterval(Duration.ofMillis(1)) : builder;
    }

    /** Whether some frames are tasks instead. They take sequence numbers that no handler sees. */
    boolean hasTasks() {
        return tasks && isOrdered();
    }

    int workers() {
        return shards * workersPerShard;
    }

    /** Whether workers are moved by hand, which several on a shard cannot be. */
    boolean hasMoves() {
        return moves && isOrdered();
    }

    boolean isOrdered() {
        return workersPerShard == 1;
    }
}
