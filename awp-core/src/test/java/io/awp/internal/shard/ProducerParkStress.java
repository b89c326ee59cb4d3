package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingReader;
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
 * timer of its first park.
 */
public class ProducerParkStress {
    final WorkerRig rig = new WorkerRig(RingMode.MPSC);
    final StartLine start = new StartLine();

    ProducerParkStress() {
        rig.producers.fill(ShardRig.FRAMES);
    }

    /** The result is whether the producer had queued when the turn began, and whether it got in. */
    @JCStressTest
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The room came first.")
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The producer queued, and got in.")
    @Outcome(expect = FORBIDDEN, desc = "The producer sleeps beside an empty ring.")
    @State
    public static class Real extends ProducerParkStress {
        private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

        private volatile @Nullable Thread producer;
        private volatile boolean accepted;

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

    /**
     * Would park with no timer if it saw no room after it had queued. The result is whether it saw room, and whether the
     * worker saw the queue.
     */
    @JCStressTest
    @Outcome(
            id = {"true, true", "true, false", "false, true"},
            expect = ACCEPTABLE,
            desc = "One saw the other.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The producer sleeps beside an empty ring.")
    @State
    public static class Weakened extends ProducerParkStress {
        private final Ring ring = rig.shard.rings().current();
        private final ShardFlags flags = rig.shard.flags();

        @Actor
        public void producer(ZZ_Result r) {
            start.await();
            flags.set(ShardFlags.WAITERS);
            r.r1 = ring.hasRoom(ShardRig.SPAN);
        }

        @Actor
        public void worker(ZZ_Result r) {
            RingReader reader = new RingReader(ring) {};
            reader.finish(reader.peek());
            start.awaitWithSlowStores();
            reader.release();
            r.r2 = flags.has(ShardFlags.ROOM_WANTED);
        }
    }
}
