package io.awp.internal.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.FrameRing;
import io.awp.RingMode;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** Commit against read: a reader that sees a commit word sees the whole payload. The result is the tag read. */
public class CommitReadStress {
    final RingRig rig = new RingRig(RingMode.MPSC, 0);
    final StartLine start = new StartLine();

    final int read() {
        FrameRing.Reader reader = rig.newReader();
        start.await();
        return RingRig.read(reader);
    }

    /** The ring's own writer and reader. */
    @JCStressTest
    @Outcome(id = "-1", expect = ACCEPTABLE, desc = "Not committed yet.")
    @Outcome(id = "7", expect = ACCEPTABLE, desc = "Read whole.")
    @Outcome(expect = FORBIDDEN, desc = "Read before its payload was written.")
    @State
    public static class Real extends CommitReadStress {
        @Actor
        public void writer() {
            FrameRing.Writer writer = rig.newWriter();
            start.await();
            RingRig.write(writer, 7);
        }

        @Actor
        public void reader(I_Result r) {
            r.r1 = read();
        }
    }

    /** Commits before it copies. */
    @JCStressTest
    @Outcome(id = "-1", expect = ACCEPTABLE, desc = "Not committed yet.")
    @Outcome(id = "7", expect = ACCEPTABLE, desc = "Read whole.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "Read before its payload was written.")
    @State
    public static class Weakened extends CommitReadStress {
        @Actor
        public void writer() {
            long position = rig.ring.reserve(RingRig.SPAN, true);
            start.await();
            rig.ring.publish(position, RingRig.COMMITTED);
            StartLine.stagger();
            rig.writeAt(position, 7);
        }

        @Actor
        public void reader(I_Result r) {
            r.r1 = read();
        }
    }
}
