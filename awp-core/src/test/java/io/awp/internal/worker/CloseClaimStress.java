package io.awp.internal.worker;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RejectedException;
import io.awp.internal.shard.Gate;
import io.awp.internal.shard.ShardRig;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/**
 * Close against a new claim: a draining worker leaves no accepted frame behind. The result is whether the frame was
 * accepted, and the number handled.
 */
public class CloseClaimStress {
    final WorkerRig rig = new WorkerRig();
    final StartLine start = new StartLine();
    private final WorkLoop loop = rig.newLoop();

    final int closeAndDrain() {
        start.await();
        rig.shard.close();
        loop.run();
        return (int) rig.seat.processed();
    }

    /** A producer's claim and commit, against the worker's loop. */
    @JCStressTest
    @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "Accepted and handled.")
    @Outcome(id = "false, 0", expect = ACCEPTABLE, desc = "Refused and not handled.")
    @Outcome(expect = FORBIDDEN, desc = "The producer and the worker disagree.")
    @State
    public static class Real extends CloseClaimStress {
        @Actor
        public void producer(ZI_Result r) {
            start.await();
            try {
                ShardRig.commit(rig.producers.claim());
                r.r1 = true;
            } catch (RejectedException e) {
                r.r1 = false;
            }
        }

        @Actor
        public void worker(ZI_Result r) {
            r.r2 = closeAndDrain();
        }
    }

    /** Reads the gate before it reserves, and not again after its commit. Any hardware can show that. */
    @JCStressTest
    @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "Accepted and handled.")
    @Outcome(id = "false, 0", expect = ACCEPTABLE, desc = "Refused and not handled.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The producer and the worker disagree.")
    @State
    public static class Weakened extends CloseClaimStress {
        @Actor
        public void producer(ZI_Result r) {
            start.await();
            r.r1 = !rig.shard.gate().has(Gate.CLOSED);
            if (r.r1) {
                StartLine.stagger();
                rig.producers.commitUnfenced(rig.producers.reserveUnchecked());
            }
        }

        @Actor
        public void worker(ZI_Result r) {
            r.r2 = closeAndDrain();
        }
    }
}
