package io.awp.internal.conflation;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.routing.InternedKey;
import io.awp.testing.StartLine;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.I_Result;

/**
 * The writers and the worker of one conflated key. A frame is its tag, written to both ends of a buffer with plain stores.
 * The slot starts with frame 1 pending.
 */
public class ConflationSlotStress {
    private static final int NONE = 0;
    private static final int TORN = -1;
    private static final InternedKey KEY = new WorkerRig(RingMode.MPSC).producers.key;

    /** There are far more cells than a run has states alive. */
    private static final int CELLS = 1 << 16;

    private static final Region SLAB = Region.allocate(CELLS * Header.LINE, 0);
    private static final AtomicInteger MADE = new AtomicInteger();

    final ConflationSlot slot = new ConflationSlot(KEY, 1, new ConflationCell(SLAB, 0, Header.LINE * nextCell()), 0);
    final StartLine start = new StartLine();
    private final int[] heads = new int[ConflationCell.BUFFERS];
    private final int[] tails = new int[ConflationCell.BUFFERS];

    ConflationSlotStress() {
        submit(1);
    }

    private static int nextCell() {
        return MADE.getAndIncrement() & (CELLS - 1);
    }

    final void submit(int tag) {
        int buffer = slot.acquire();
        write(buffer, tag);
        slot.publish(buffer);
    }

    final void write(int buffer, int tag) {
        heads[buffer] = tag;
        tails[buffer] = tag;
    }

    /** Takes and finishes the pending frame, and returns its tag. */
    final int take() {
        int buffer = ConflationCell.pendingOf(slot.take(1));
        if (buffer < 0) {
            return NONE;
        }
        int tag = heads[buffer];
        StartLine.stagger();
        boolean whole = tag != NONE && tails[buffer] == tag;
        slot.finish(false);
        return whole ? tag : TORN;
    }

    final int replaced() {
        return (int) ConflationCell.replacedOf(slot.state());
    }

    /** Two frames against a take. The result is the tag taken, the tag left, and the number of frames replaced. */
    @JCStressTest
    @Outcome(
            id = {"1, 3, 1", "2, 3, 1", "3, 0, 2"},
            expect = ACCEPTABLE,
            desc = "The last frame is taken or left.")
    @Outcome(expect = FORBIDDEN, desc = "A frame is torn, lost, repeated or miscounted.")
    @State
    public static class PublishTake extends ConflationSlotStress {
        @Actor
        public void writer() {
            start.await();
            submit(2);
            submit(3);
        }

        @Actor
        public void worker(III_Result r) {
            start.await();
            r.r1 = take();
        }

        @Arbiter
        public void left(III_Result r) {
            r.r2 = take();
            r.r3 = replaced();
        }
    }

    /** Two writers. The result is the tag left, the number of frames replaced, and the buffers in use after a take. */
    @JCStressTest
    @Outcome(
            id = {"2, 2, 0", "3, 2, 0"},
            expect = ACCEPTABLE,
            desc = "One replaced the other.")
    @Outcome(expect = FORBIDDEN, desc = "A frame is torn or miscounted, or a buffer has leaked.")
    @State
    public static class TwoWriters extends ConflationSlotStress {
        @Actor
        public void first() {
            start.await();
            submit(2);
        }

        @Actor
        public void second() {
            start.await();
            submit(3);
        }

        @Arbiter
        public void left(III_Result r) {
            r.r1 = take();
            r.r2 = replaced();
            r.r3 = Long.bitCount(slot.state() & ((1L << ConflationCell.BUFFERS) - 1));
        }
    }

    /** Publishes before it writes. The result is the tag taken. */
    @JCStressTest
    @Outcome(
            id = {"1", "2"},
            expect = ACCEPTABLE,
            desc = "Taken whole.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "Taken before it was written.")
    @State
    public static class Weakened extends ConflationSlotStress {
        @Actor
        public void writer() {
            int buffer = slot.acquire();
            start.await();
            slot.publish(buffer);
            StartLine.stagger();
            write(buffer, 2);
        }

        @Actor
        public void worker(I_Result r) {
            start.await();
            r.r1 = take();
        }
    }
}
