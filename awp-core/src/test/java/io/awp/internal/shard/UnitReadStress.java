package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.Claim;
import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/**
 * A unit's commit against read: a worker that sees the first frame sees them all. The result is the tags that it has handled
 * when it first runs out of frames.
 */
public class UnitReadStress {
    final WorkerRig rig = new WorkerRig(RingMode.MPSC);
    final StartLine start = new StartLine();

    final int read() {
        start.await();
        while (rig.log() == 0) {
            rig.turn();
        }
        rig.catchUp();
        return rig.log();
    }

    /** Three frames of a unit of four. */
    @JCStressTest
    @Outcome(id = "123", expect = ACCEPTABLE, desc = "Read as a whole.")
    @Outcome(expect = FORBIDDEN, desc = "Read in part.")
    @State
    public static class Real extends UnitReadStress {
        @Actor
        public void producer() {
            Claim claim = rig.producers.newProducer().claimUnit(rig.producers.key, 4, 1);
            start.await();
            claim.putByte(0, (byte) 1).next().putByte(0, (byte) 2).next().putByte(0, (byte) 3);
            claim.commit();
        }

        @Actor
        public void worker(I_Result r) {
            r.r1 = read();
        }
    }

    /** Commits each frame on its own. */
    @JCStressTest
    @Outcome(id = "123", expect = ACCEPTABLE, desc = "Read as a whole.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "Read in part.")
    @State
    public static class Weakened extends UnitReadStress {
        @Actor
        public void producer() {
            start.await();
            for (int tag = 1; tag <= 3; tag++) {
                rig.producers.submit(tag);
                StartLine.stagger();
            }
        }

        @Actor
        public void worker(I_Result r) {
            r.r1 = read();
        }
    }
}
