package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.testing.StartLine;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * A producer's park against room: a blocked producer gets in after the worker's one turn, through a wake-up or through the
 * timer of its first park. The result is whether the producer had queued when the turn began, and whether it got in.
 */
@JCStressTest
@Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The room came first.")
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The producer queued, and got in.")
@Outcome(expect = FORBIDDEN, desc = "The producer sleeps beside an empty ring.")
@State
public class ProducerParkStress {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final WorkerRig rig = new WorkerRig(RingMode.MPSC);
    private final StartLine start = new StartLine();
    private volatile @Nullable Thread producer;
    private volatile boolean accepted;

    public ProducerParkStress() {
        rig.producers.fill(ShardRig.FRAMES);
    }

    @Actor
    public void producer() {
        producer = Thread.currentThread();
        start.await();
        accepted = rig.producers.submit(5, Publication.FOREVER);
    }

    @Actor
    public void worker(ZZ_Result r) {
        start.await();
        // Aims at the producer's park with no timer, at its first park, or at any moment before that.
        ThreadLocalRandom random = ThreadLocalRandom.current();
        if (random.nextInt(32) == 0) {
            spinUntil(this::isParkedForGood, 3_000_000);
        } else {
            spinUntil(this::isQueued, random.nextLong(100_000));
            StartLine.stagger();
        }
        r.r1 = isQueued();
        rig.turn();
        r.r2 = spinUntil(() -> accepted, PATIENCE_NANOS);
        if (!r.r2) {
            rig.shard.close();
        }
    }

    private boolean isQueued() {
        return rig.shard.flags().has(ShardFlags.WAITERS);
    }

    private boolean isParkedForGood() {
        Thread thread = producer;
        return thread != null && thread.getState() == Thread.State.WAITING;
    }

    private static boolean spinUntil(BooleanSupplier condition, long nanos) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean() && System.nanoTime() - began < nanos) {
            Thread.onSpinWait();
        }
        return condition.getAsBoolean();
    }
}
