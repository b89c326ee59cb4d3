package io.awp.internal.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.FrameRing;
import io.awp.RingMode;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Two producers on one tail never get the same space. The result is the tags in the ring, in order. */
public class TwoProducersStress {
    private final RingRig rig;
    private final StartLine start = new StartLine();

    TwoProducersStress(RingMode mode) {
        rig = new RingRig(mode, 0);
    }

    final void write(int tag) {
        FrameRing.Writer writer = rig.newWriter();
        start.await();
        RingRig.write(writer, tag);
    }

    final void readBoth(II_Result r) {
        FrameRing.Reader reader = rig.newReader();
        r.r1 = RingRig.read(reader);
        r.r2 = RingRig.read(reader);
    }

    /** They move the tail by CAS. */
    @JCStressTest
    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = ACCEPTABLE,
            desc = "Each frame has its own space.")
    @Outcome(expect = FORBIDDEN, desc = "A frame was lost or torn.")
    @State
    public static class Real extends TwoProducersStress {
        public Real() {
            super(RingMode.MPSC);
        }

        @Actor
        public void first() {
            write(1);
        }

        @Actor
        public void second() {
            write(2);
        }

        @Arbiter
        public void frames(II_Result r) {
            readBoth(r);
        }
    }

    /** They move it by a store, as only a single producer may. */
    @JCStressTest
    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = ACCEPTABLE,
            desc = "Each frame has its own space.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "A frame was lost or torn.")
    @State
    public static class Weakened extends TwoProducersStress {
        public Weakened() {
            super(RingMode.SPSC);
        }

        @Actor
        public void first() {
            write(1);
        }

        @Actor
        public void second() {
            write(2);
        }

        @Arbiter
        public void frames(II_Result r) {
            readBoth(r);
        }
    }
}
