package io.awp.internal.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** Release against release: of two readers that finish together, one frees both frames. The result is the bytes in use. */
public class SharedReleaseStress {
    private static final byte[] PAYLOAD = RingRig.payload(1);

    final RingRig rig = new RingRig(RingMode.MPMC);
    final StartLine start = new StartLine();
    final RingReader first = holdFrame();
    final RingReader second = holdFrame();

    private RingReader holdFrame() {
        rig.write(PAYLOAD);
        RingReader reader = RingReader.of(rig.ring);
        reader.take(reader.peek());
        return reader;
    }

    final void release(RingReader reader) {
        start.await();
        reader.finish();
        reader.release();
    }

    /** Both readers release as they do in a pool. */
    @JCStressTest
    @Outcome(id = "0", expect = ACCEPTABLE, desc = "All space is free.")
    @Outcome(expect = FORBIDDEN, desc = "Finished frames keep their space.")
    @State
    public static class Real extends SharedReleaseStress {
        @Actor
        public void front() {
            release(first);
        }

        @Actor
        public void back() {
            release(second);
        }

        @Arbiter
        public void depth(I_Result r) {
            r.r1 = (int) rig.ring.depthBytes();
        }
    }

    /** The second reader looks at the head with no fence after its done mark. x86 can show that. */
    @JCStressTest
    @Outcome(id = "0", expect = ACCEPTABLE, desc = "All space is free.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "Finished frames keep their space.")
    @State
    public static class Weakened extends SharedReleaseStress {
        @Actor
        public void front() {
            release(first);
        }

        @Actor
        public void back() {
            start.await();
            second.finish();
            if ((rig.ring.word(rig.ring.head()) & Header.DONE) != 0) {
                second.release();
            }
        }

        @Arbiter
        public void depth(I_Result r) {
            r.r1 = (int) rig.ring.depthBytes();
        }
    }
}
