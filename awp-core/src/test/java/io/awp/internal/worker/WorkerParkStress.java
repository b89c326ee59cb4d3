package io.awp.internal.worker;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.Claim;
import io.awp.internal.shard.Gate;
import io.awp.internal.shard.ShardRig;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * A worker's park against a producer's wake: one sees the other. The result is whether the worker parked, and whether
 * the producer woke it.
 */
public class WorkerParkStress {
    final WorkerRig rig = new WorkerRig();
    final StartLine start = new StartLine();
    private final WorkLoop loop = rig.newLoop();

    /** A pending interrupt makes a park return at once, and the loop clears it only if it did park. */
    final boolean parks() {
        Thread.currentThread().interrupt();
        start.await();
        loop.park();
        return !Thread.interrupted();
    }

    final boolean wasWoken() {
        return !rig.shard.gate().has(Gate.SLEEPERS);
    }

    /** A producer's commit, against the worker's loop. */
    @JCStressTest
    @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "The worker saw the frame.")
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The worker parked, and was woken.")
    @Outcome(expect = FORBIDDEN, desc = "The worker sleeps on a frame.")
    @State
    public static class Real extends WorkerParkStress {
        @Actor
        public void producer() {
            Claim claim = rig.producers.claim();
            start.await();
            ShardRig.commit(claim);
        }

        @Actor
        public void worker(ZZ_Result r) {
            r.r1 = parks();
        }

        @Arbiter
        public void woken(ZZ_Result r) {
            r.r2 = wasWoken();
        }
    }

    /** Looks for sleepers with no fence after its commit word. x86 can show that. */
    @JCStressTest
    @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "The worker saw the frame.")
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The worker parked, and was woken.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The worker sleeps on a frame.")
    @State
    public static class Weakened extends WorkerParkStress {
        @Actor
        public void producer() {
            long position = rig.producers.reserveUnchecked();
            start.await();
            rig.producers.commitUnfenced(position);
            rig.shard.wakeWorkers();
        }

        @Actor
        public void worker(ZZ_Result r) {
            r.r1 = parks();
        }

        @Arbiter
        public void woken(ZZ_Result r) {
            r.r2 = wasWoken();
        }
    }
}
