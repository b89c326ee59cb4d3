package io.awp.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.Claim;
import io.awp.RingMode;
import io.awp.internal.shard.ShardFlags;
import io.awp.testing.StartLine;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * A worker's park against a producer's wake: the worker sees the frame, is woken, or parks with a timer. The result is whether
 * it was woken, and whether it slept for good.
 */
public class WorkerParkStress {
    final WorkerRig rig;
    final StartLine start = new StartLine();

    WorkerParkStress(RingMode mode) {
        rig = new WorkerRig(mode);
        // Starts the spin that comes before a park, so that it is over when the race begins.
        rig.loop.idler().idle();
    }

    private boolean isHandled() {
        return rig.worker.processed() == 1;
    }

    final void serve() {
        rig.adoptLoop();
        start.await();
        rig.serveUntil(this::isHandled);
    }

    /** Races either a whole submit, or the commit of a claim that the worker can see is open. */
    final void produce(ZZ_Result r) {
        if (ThreadLocalRandom.current().nextBoolean()) {
            rig.shard.requireProducer();
            start.awaitWithSlowStores();
            rig.producers.submit(1);
        } else {
            Claim claim = rig.producers.claim(1);
            start.awaitWithSlowStores();
            claim.commit();
        }
        watch(r);
    }

    final void watch(ZZ_Result r) {
        r.r1 = rig.shard.counters().wakeups() > 0;
        r.r2 = rig.sleepsThrough(this::isHandled);
    }

    /** The worker parks with no timer unless it sees a reservation. */
    @JCStressTest
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "The worker found the frame by itself.")
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The worker was woken.")
    @Outcome(expect = FORBIDDEN, desc = "The worker sleeps on a frame.")
    @State
    public static class MultiProducer extends WorkerParkStress {
        public MultiProducer() {
            super(RingMode.MPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            produce(r);
        }

        @Actor
        public void worker() {
            serve();
        }
    }

    /** The worker's first park always has a timer. */
    @JCStressTest
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "The worker found the frame by itself.")
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The worker was woken.")
    @Outcome(expect = FORBIDDEN, desc = "The worker sleeps on a frame.")
    @State
    public static class SingleProducer extends WorkerParkStress {
        public SingleProducer() {
            super(RingMode.SPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            produce(r);
        }

        @Actor
        public void worker() {
            serve();
        }
    }

    /** Looks for sleepers before it reserves, not after it commits. */
    @JCStressTest
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "The worker found the frame by itself.")
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The worker was woken.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The worker sleeps on a frame.")
    @State
    public static class Weakened extends WorkerParkStress {
        public Weakened() {
            super(RingMode.MPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            start.await();
            boolean sleepers = rig.shard.flags().has(ShardFlags.SLEEPERS);
            StartLine.stagger();
            rig.producers.submitUnchecked(rig.shard.rings().current(), 1);
            if (sleepers) {
                VarHandle.fullFence();
                rig.shard.wakeWorkers();
            }
            watch(r);
        }

        @Actor
        public void worker() {
            serve();
        }
    }
}
