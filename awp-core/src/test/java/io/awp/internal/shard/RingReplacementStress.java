package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.internal.ring.RingMemory;
import io.awp.testing.StartLine;
import java.nio.ByteBuffer;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * Two submits against a ring's replacement: the worker leaves the old ring only when nothing more can be accepted there. The
 * result is the tags handled, and the number of rings that the worker has left.
 */
public class RingReplacementStress {
    final WorkerRig rig;
    final ShardRing old;
    final StartLine start = new StartLine();
    final ByteBuffer memory = RingMemory.allocate(ShardRig.CAPACITY);

    RingReplacementStress(RingMode mode) {
        rig = new WorkerRig(mode);
        old = rig.shard.rings().current();
    }

    final void submitTwo() {
        rig.shard.requireProducer();
        start.awaitWithSlowStores();
        rig.producers.submit(1);
        StartLine.stagger();
        rig.producers.submit(2);
    }

    final void replaceAndRead() {
        start.await();
        rig.shard.replaceRing(old, memory);
        rig.catchUp();
    }

    final void readRest(II_Result r) {
        rig.catchUp();
        r.r1 = rig.log();
        r.r2 = old.spent ? 1 : 0;
    }

    /** The replacement seals the old tail. */
    @JCStressTest
    @Outcome(id = "12, 1", expect = ACCEPTABLE, desc = "Both were handled, in order.")
    @Outcome(expect = FORBIDDEN, desc = "A frame was lost, repeated or out of order.")
    @State
    public static class MultiProducer extends RingReplacementStress {
        public MultiProducer() {
            super(RingMode.MPSC);
        }

        @Actor
        public void producer() {
            submitTwo();
        }

        @Actor
        public void worker() {
            replaceAndRead();
        }

        @Arbiter
        public void handled(II_Result r) {
            readRest(r);
        }
    }

    /** The producer seals the old ring itself, when it first writes to the new one. */
    @JCStressTest
    @Outcome(id = "12, 1", expect = ACCEPTABLE, desc = "Both were handled, in order.")
    @Outcome(id = "12, 0", expect = ACCEPTABLE, desc = "Both came before the replacement.")
    @Outcome(expect = FORBIDDEN, desc = "A frame was lost, repeated or out of order.")
    @State
    public static class SingleProducer extends RingReplacementStress {
        public SingleProducer() {
            super(RingMode.SPSC);
        }

        @Actor
        public void producer() {
            submitTwo();
        }

        @Actor
        public void worker() {
            replaceAndRead();
        }

        @Arbiter
        public void handled(II_Result r) {
            readRest(r);
        }
    }

    /** The replacement seals a single producer's ring, which that producer may just have been admitted to. */
    @JCStressTest
    @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "The frame came before the worker left.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The frame lies in a ring that the worker has left.")
    @State
    public static class Weakened extends RingReplacementStress {
        public Weakened() {
            super(RingMode.SPSC);
        }

        @Actor
        public void producer() {
            start.awaitOrLinger();
            rig.producers.submitUnchecked(old, 1);
        }

        @Actor
        public void worker() {
            start.await();
            rig.shard.replaceRing(old, memory);
            old.seal();
            rig.catchUp();
        }

        @Arbiter
        public void handled(II_Result r) {
            readRest(r);
        }
    }
}
