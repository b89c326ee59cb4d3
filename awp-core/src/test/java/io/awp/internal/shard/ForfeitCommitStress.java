package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.Claim;
import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.testing.StartLine;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * An abandoned call's late commit against the forfeit of its claim: the frame is handled if and only if the commit succeeds,
 * and the next frame is handled either way. The result is the number of commits that succeeded, and the tags handled.
 */
@JCStressTest
@Outcome(id = "1, 12", expect = ACCEPTABLE, desc = "The commit came in time.")
@Outcome(id = "0, 2", expect = ACCEPTABLE, desc = "The worker stepped over the claim, and the commit was refused.")
@Outcome(expect = FORBIDDEN, desc = "Lost, or both refused and handled.")
@State
public class ForfeitCommitStress {
    private final WorkerRig rig = new WorkerRig(RingMode.MPSC);
    private final StartLine start = new StartLine();
    private volatile ClaimRegistry.@Nullable OpenClaim open;

    @Actor
    public void abandonedCall(II_Result r) {
        Claim claim = rig.producers.claim(1);
        open = rig.shard.claims().openOn(0).get(0);
        start.awaitOrLinger();
        r.r1 = ShardRig.commit(claim) ? 1 : 0;
    }

    @Actor
    public void supervisorThenWorker() {
        while (open == null) {
            Thread.onSpinWait();
        }
        start.await();
        rig.shard.forfeit(Objects.requireNonNull(open));
        rig.catchUp();
    }

    @Arbiter
    public void handled(II_Result r) {
        rig.producers.submit(2);
        rig.catchUp();
        r.r2 = rig.log();
    }
}
