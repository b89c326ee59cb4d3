package io.awp.internal.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** Commit against read: a reader that sees a commit word sees the whole payload. The result is the tag read. */
public class CommitReadStress {
    private static final byte[] PAYLOAD = RingRig.payload(7);

    final RingRig rig = new RingRig(RingMode.MPSC);
    final StartLine start = new StartLine();

    final int read() {
        start.await();
        return rig.read();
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
            start.await();
            rig.write(PAYLOAD);
        }

        @Actor
        public void reader(I_Result r) {
            r.r1 = read();
        }
    }

    /** Commits before it copies. Merely dropping the release or the acquire cannot show on x86, which keeps stores in order, and loads too. */
    @JCStressTest
    @Outcome(id = "-1", expect = ACCEPTABLE, desc = "Not committed yet.")
    @Outcome(id = "7", expect = ACCEPTABLE, desc = "Read whole.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "Read before its payload was written.")
    @State
    public static class Weakened extends CommitReadStress {
        @Actor
        public void writer() {
            start.await();
            int shape = Header.shape(RingRig.LENGTH, false);
            long position = rig.ring.reserve(shape, 0);
            rig.ring.publish(position, Header.word(shape, Header.FRAME, RingRig.LENGTH));
            rig.ring.buffer().put(rig.ring.offset(position) + Header.PAYLOAD_OFFSET, PAYLOAD);
        }

        @Actor
        public void reader(I_Result r) {
            r.r1 = read();
        }
    }
}
