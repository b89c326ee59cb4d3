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
import org.openjdk.jcstress.infra.results.III_Result;

/**
 * Release against reuse: a writer gets a full ring's space only after it has been read and zeroed. The result is the tag
 * read, the number of frames written, and the first tag of the next lap.
 */
public class ReleaseReuseStress {
    final RingRig rig = new RingRig(RingMode.SPSC, RingRig.FRAMES);
    final StartLine start = new StartLine();

    final boolean write() {
        FrameRing.Writer writer = rig.newWriter();
        start.await();
        return RingRig.write(writer, 9);
    }

    final int readNextLap() {
        FrameRing.Reader reader = rig.newReader();
        reader.drain(frame -> {}, RingRig.FRAMES - 1);
        return RingRig.read(reader);
    }

    /** The ring's own reader and writer. */
    @JCStressTest
    @Outcome(id = "1, 0, -1", expect = ACCEPTABLE, desc = "The ring was still full.")
    @Outcome(id = "1, 1, 9", expect = ACCEPTABLE, desc = "The space was reused after the read.")
    @Outcome(expect = FORBIDDEN, desc = "A frame was overwritten or wiped.")
    @State
    public static class Real extends ReleaseReuseStress {
        @Actor
        public void reader(III_Result r) {
            FrameRing.Reader reader = rig.newReader();
            start.await();
            r.r1 = RingRig.read(reader);
        }

        @Actor
        public void writer(III_Result r) {
            r.r2 = write() ? 1 : 0;
        }

        @Arbiter
        public void nextLap(III_Result r) {
            r.r3 = readNextLap();
        }
    }

    /** Releases the frame before it reads it. */
    @JCStressTest
    @Outcome(id = "1, 0, -1", expect = ACCEPTABLE, desc = "The ring was still full.")
    @Outcome(id = "1, 1, 9", expect = ACCEPTABLE, desc = "The space was reused after the read.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "A frame was overwritten or wiped.")
    @State
    public static class Weakened extends ReleaseReuseStress {
        @Actor
        public void reader(III_Result r) {
            rig.ring.setCursor(RingRig.SPAN, 1);
            start.await();
            rig.ring.reclaim(RingRig.SPAN, 1);
            StartLine.stagger();
            r.r1 = rig.tagAt(0);
        }

        @Actor
        public void writer(III_Result r) {
            r.r2 = write() ? 1 : 0;
        }

        @Arbiter
        public void nextLap(III_Result r) {
            r.r3 = readNextLap();
        }
    }
}
