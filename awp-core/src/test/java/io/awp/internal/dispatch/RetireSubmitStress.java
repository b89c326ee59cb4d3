package io.awp.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.shard.ShardFlags;
import io.awp.testing.StartLine;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * Retire against submit: every frame of a key is handled before its retirement hook. The result is the number of frames
 * accepted, and the worker's log, in which the hook is {@link WorkerRig#RETIRED}.
 */
public class RetireSubmitStress {
    final WorkerRig rig = new WorkerRig(RingMode.MPSC);
    final StartLine start = new StartLine();

    final void retire() {
        start.await();
        rig.group.shards().get(0).barriers().retire(rig.producers.key);
    }

    /** Waits until the retirement is nearly at the key, which takes it far longer than a submit takes. */
    final void awaitRetirer() {
        start.await();
        for (int i = ThreadLocalRandom.current().nextInt(64); i > 0 && !isRetiring(); i--) {
            Thread.onSpinWait();
        }
    }

    private boolean isRetiring() {
        return rig.shard.flags().has(ShardFlags.BARRIERS);
    }

    /** The producer looks at the key after its reservation. */
    @JCStressTest
    @Outcome(id = "1, 19", expect = ACCEPTABLE, desc = "The frame came before the retirement.")
    @Outcome(id = "0, 9", expect = ACCEPTABLE, desc = "The frame was refused.")
    @Outcome(expect = FORBIDDEN, desc = "A frame outlived its key, or was lost.")
    @State
    public static class Real extends RetireSubmitStress {
        @Actor
        public void producer(II_Result r) {
            awaitRetirer();
            r.r1 = rig.producers.submit(1) ? 1 : 0;
        }

        @Actor
        public void retirer() {
            retire();
        }

        @Arbiter
        public void handled(II_Result r) {
            rig.catchUp();
            r.r2 = rig.log();
        }
    }

    /** Looks at the key before it reserves. */
    @JCStressTest
    @Outcome(id = "1, 19", expect = ACCEPTABLE, desc = "The frame came before the retirement.")
    @Outcome(id = "0, 9", expect = ACCEPTABLE, desc = "The frame was refused.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "A frame outlived its key, or was lost.")
    @State
    public static class Weakened extends RetireSubmitStress {
        @Actor
        public void producer(II_Result r) {
            awaitRetirer();
            r.r1 = rig.producers.key.isRetired() ? 0 : 1;
            StartLine.stagger();
            if (r.r1 == 1) {
                rig.producers.submitUnchecked(rig.shard.rings().current(), 1);
            }
        }

        @Actor
        public void retirer() {
            retire();
        }

        @Arbiter
        public void handled(II_Result r) {
            rig.catchUp();
            r.r2 = rig.log();
        }
    }
}
