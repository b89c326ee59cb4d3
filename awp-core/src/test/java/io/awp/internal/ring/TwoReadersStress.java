package io.awp.internal.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.FrameRing;
import io.awp.RingMode;
import io.awp.testing.StartLine;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;

/**
 * Two readers of two frames: each frame is taken once, and whoever finishes last leaves the ring empty. The result is the
 * tag that each read, and the bytes still in use.
 */
public class TwoReadersStress {
    final RingRig rig = new RingRig(RingMode.SPMC, 2);
    final StartLine start = new StartLine();

    /** The ring's own readers. */
    @JCStressTest
    @Outcome(
            id = {"1, 2, 0", "2, 1, 0"},
            expect = ACCEPTABLE,
            desc = "Each read one frame, and both frames were reclaimed.")
    @Outcome(expect = FORBIDDEN, desc = "A frame was read twice, or its space was never freed.")
    @State
    public static class Real extends TwoReadersStress {
        private int read() {
            FrameRing.Reader reader = rig.newReader();
            start.await();
            return RingRig.read(reader);
        }

        @Actor
        public void first(III_Result r) {
            r.r1 = read();
        }

        @Actor
        public void second(III_Result r) {
            r.r2 = read();
        }

        @Arbiter
        public void depth(III_Result r) {
            r.r3 = (int) rig.ring.depthBytes();
        }
    }

    /** Takes a record by a store to the cursor, not a CAS. */
    @JCStressTest
    @Outcome(
            id = {"1, 2, 0", "2, 1, 0"},
            expect = ACCEPTABLE,
            desc = "Each read one frame, and both frames were reclaimed.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "A frame was read twice, or its space was never freed.")
    @State
    public static class WeakenedTake extends TwoReadersStress {
        private int read() {
            SharedCursor shared = Objects.requireNonNull(rig.ring.sharedCursor());
            start.await();
            long position = rig.ring.cursor();
            rig.ring.setCursor(position + RingRig.SPAN, position / RingRig.SPAN + 1);
            int tag = rig.tagAt(position);
            shared.markDone(position, RingRig.COMMITTED);
            shared.reclaim();
            return tag;
        }

        @Actor
        public void first(III_Result r) {
            r.r1 = read();
        }

        @Actor
        public void second(III_Result r) {
            r.r2 = read();
        }

        @Arbiter
        public void depth(III_Result r) {
            r.r3 = (int) rig.ring.depthBytes();
        }
    }

    /** Does not look again after it has reclaimed. */
    @JCStressTest
    @Outcome(
            id = {"1, 2, 0", "2, 1, 0"},
            expect = ACCEPTABLE,
            desc = "Each read one frame, and both frames were reclaimed.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "A frame was read twice, or its space was never freed.")
    @State
    public static class WeakenedReclaim extends TwoReadersStress {
        private final AtomicBoolean reclaiming = new AtomicBoolean();

        private int read(long position) {
            int tag = rig.tagAt(position);
            start.await();
            rig.ring.publish(position, RingRig.COMMITTED | Header.DONE);
            if (reclaiming.compareAndSet(false, true)) {
                long end = rig.ring.head();
                while ((rig.ring.word(end) & Header.DONE) != 0) {
                    end += RingRig.SPAN;
                }
                rig.ring.reclaim(end, end / RingRig.SPAN);
                reclaiming.set(false);
            }
            return tag;
        }

        @Actor
        public void first(III_Result r) {
            r.r1 = read(0);
        }

        @Actor
        public void second(III_Result r) {
            r.r2 = read(RingRig.SPAN);
        }

        @Arbiter
        public void depth(III_Result r) {
            r.r3 = (int) rig.ring.depthBytes();
        }
    }
}
