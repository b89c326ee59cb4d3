package io.awp.internal.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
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
@JCStressTest
@Outcome(id = "1, 0, -1", expect = ACCEPTABLE, desc = "The ring was still full.")
@Outcome(id = "1, 1, 9", expect = ACCEPTABLE, desc = "The space was reused after the read.")
@Outcome(expect = FORBIDDEN, desc = "A frame was overwritten or wiped.")
@State
public class ReleaseReuseStress {
    private final RingRig rig = new RingRig(RingMode.SPSC, RingRig.FRAMES);
    private final StartLine start = new StartLine();

    @Actor
    public void reader(III_Result r) {
        FrameRing.Reader reader = rig.newReader();
        start.await();
        r.r1 = RingRig.read(reader);
    }

    @Actor
    public void writer(III_Result r) {
        FrameRing.Writer writer = rig.newWriter();
        start.await();
        r.r2 = RingRig.write(writer, 9) ? 1 : 0;
    }

    @Arbiter
    public void nextLap(III_Result r) {
        FrameRing.Reader reader = rig.newReader();
        reader.drain(frame -> {}, RingRig.FRAMES - 1);
        r.r3 = RingRig.read(reader);
    }
}
