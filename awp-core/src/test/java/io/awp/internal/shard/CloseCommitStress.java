package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.Claim;
import io.awp.RejectedException;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/**
 * Close against an open claim: its commit either is in the final count or throws. The result is whether the commit was
 * accepted, and the count.
 */
public class CloseCommitStress {
    final ShardRig rig = new ShardRig();
    final StartLine start = new StartLine();

    final int close() {
        start.await();
        rig.shard.halt();
        return rig.shard.rings().closeBooks().size();
    }

    /** A producer's claim, against a halt. */
    @JCStressTest
    @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "Accepted and counted.")
    @Outcome(id = "false, 0", expect = ACCEPTABLE, desc = "Refused and not counted.")
    @Outcome(expect = FORBIDDEN, desc = "The producer and the report disagree.")
    @State
    public static class Real extends CloseCommitStress {
        private final Claim claim = rig.claim();

        @Actor
        public void producer(ZI_Result r) {
            start.await();
            try {
                ShardRig.commit(claim);
                r.r1 = true;
            } catch (RejectedException e) {
                r.r1 = false;
            }
        }

        @Actor
        public void closer(ZI_Result r) {
            r.r2 = close();
        }
    }

    /** Reads the gate with no fence after its commit word. x86 can show that, but only while the store stays buffered for the whole close. */
    @JCStressTest
    @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "Accepted and counted.")
    @Outcome(id = "false, 0", expect = ACCEPTABLE, desc = "Refused and not counted.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The producer and the report disagree.")
    @State
    public static class Weakened extends CloseCommitStress {
        private final long position = rig.reserveUnchecked();

        @Actor
        public void producer(ZI_Result r) {
            start.await();
            rig.commitUnfenced(position);
            r.r1 = !rig.shard.gate().has(Gate.CLOSED) || rig.shard.rings().wasAccepted(position);
        }

        @Actor
        public void closer(ZI_Result r) {
            r.r2 = close();
        }
    }
}
