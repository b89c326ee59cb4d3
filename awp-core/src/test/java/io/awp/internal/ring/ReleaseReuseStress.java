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
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * Release against reuse: on a full ring, a writer gets a frame's space only after it is read and zeroed. The result is
 * the tag of the old frame, and that of the new one, or 0 if it was refused.
 */
public class ReleaseReuseStress {
    private static final byte[] OLD = RingRig.payload(1);
    private static final byte[] NEW = RingRig.payload(9);
    private static final int ATTEMPTS = 64;

    final RingRig rig = new RingRig(RingMode.MPSC);
    final StartLine start = new StartLine();
    private boolean written;

    ReleaseReuseStress() {
        for (int i = 0; i < RingRig.FRAMES; i++) {
            rig.write(OLD);
        }
    }

    final void write() {
        start.await();
        for (int i = 0; i < ATTEMPTS && !written; i++) {
            written = rig.write(NEW);
        }
    }

    final int readNewFrame() {
        for (int i = 1; i < RingRig.FRAMES; i++) {
            rig.read();
        }
        return written ? rig.read() : 0;
    }

    /** The ring's own writer and reader. */
    @JCStressTest
    @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "The ring was still full.")
    @Outcome(id = "1, 9", expect = ACCEPTABLE, desc = "Reused after the release.")
    @Outcome(expect = FORBIDDEN, desc = "Overwritten under the reader, or erased by the reclaim.")
    @State
    public static class Real extends ReleaseReuseStress {
        @Actor
        public void reader(II_Result r) {
            start.await();
            r.r1 = rig.read();
        }

        @Actor
        public void writer() {
            write();
        }

        @Arbiter
        public void drain(II_Result r) {
            r.r2 = readNewFrame();
        }
    }

    /** Releases the frame, and reads it a moment later. Merely dropping the head's ordering cannot show on x86, where a store never passes an earlier load or store. */
    @JCStressTest
    @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "The ring was still full.")
    @Outcome(id = "1, 9", expect = ACCEPTABLE, desc = "Reused after the release.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "Overwritten under the reader, or erased by the reclaim.")
    @State
    public static class Weakened extends ReleaseReuseStress {
        @Actor
        public void reader(II_Result r) {
            start.await();
            rig.cursor.take(rig.cursor.peek());
            rig.cursor.finish();
            rig.cursor.release();
            StartLine.stagger();
            r.r1 = rig.tagAt(0);
        }

        @Actor
        public void writer() {
            write();
        }

        @Arbiter
        public void drain(II_Result r) {
            r.r2 = readNewFrame();
        }
    }
}
