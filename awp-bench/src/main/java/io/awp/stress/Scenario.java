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
        Ending ending) {
    static final Duration STALL_THRESHOLD = Duration.ofMillis(4);

    /** How a round ends. All but the first race the producers. */
    enum Ending {
        AFTER_PRODUCERS,
        DRAIN,
        NO_TIME,
        HALT
    }

    static Scenario draw(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        RingMode mode = pick(random, RingMode.values());
        int shards = random.nextInt(1, 5);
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
                pick(random, StallPolicy.RESTART, StallPolicy.RESTART, StallPolicy.QUARANTINE, StallPolicy.REPORT),
                random.nextInt(12) == 0 ? ErrorPolicy.FAIL_SHARD : ErrorPolicy.CONTINUE,
                random.nextInt(12) == 0 ? random.nextInt(3) : 100_000,
                random.nextBoolean() ? Ending.AFTER_PRODUCERS : pick(random, Ending.values()));
    }

    @SafeVarargs
    private static <T> T pick(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    WorkerPool.Builder builder() {
        WorkerPool.Builder builder = WorkerPool.builder()
                .timing(timing)
                .ringMode(mode)
                .workers(shards * workersPerShard)
                .workersPerShard(workersPerShard)
                .ringBytes(ringBytes)
                .waitStrategy(waiting)
                .timestamps(timestamps)
                .stallThreshold(STALL_THRESHOLD)
                .stallGrace(STALL_THRESHOLD.dividedBy(2))
                .supervisorInterval(STALL_THRESHOLD.dividedBy(4))
                .stallPolicy(stallPolicy)
                .errorPolicy(errorPolicy)
                .restartBudget(restartBudget, Duration.ofMinutes(1));
        return ticks ? builder.tickInterval(Duration.ofMillis(1)) : builder;
    }

    /** Whether some frames are tasks instead. They take sequence numbers that no handler sees. */
    boolean hasTasks() {
        return tasks && isOrdered();
    }

    boolean isOrdered() {
        return workersPerShard == 1;
    }
}
