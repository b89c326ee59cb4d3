package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.Claim;
import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * The commit of an open claim against a shutdown that has run out of time: the frame is in the report if and only if the
 * commit succeeds. The result is whether it succeeded, and whether the frame was counted.
 */
public class CloseCommitStress {
    final ShardRig producers;
    final StartLine start = new StartLine();
    private volatile boolean claimed;

    CloseCommitStress(RingMode mode) {
        producers = new WorkerRig(mode).producers;
    }

    final boolean commit() {
        Claim claim = producers.claim(1);
        claimed = true;
        start.awaitOrLinger();
        return ShardRig.commit(claim);
    }

    final boolean closeAndCount() {
        while (!claimed) {
            Thread.onSpinWait();
        }
        start.await();
        return producers.haltAndCount() == 1;
    }

    /** The count waits until a commit that missed the close is visible. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Accepted and reported.")
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Refused.")
    @Outcome(expect = FORBIDDEN, desc = "Lost, or both refused and reported.")
    @State
    public static class MultiProducer extends CloseCommitStress {
        public MultiProducer() {
            super(RingMode.MPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            r.r1 = commit();
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            r.r2 = closeAndCount();
        }
    }

    /** The same wait makes a single producer's reservation visible. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Accepted and reported.")
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Refused.")
    @Outcome(expect = FORBIDDEN, desc = "Lost, or both refused and reported.")
    @State
    public static class SingleProducer extends CloseCommitStress {
        public SingleProducer() {
            super(RingMode.SPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            r.r1 = commit();
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            r.r2 = closeAndCount();
        }
    }

    /**
     * Loads the flags before it stores the commit word, as a processor may, against a closer that does not wait. The result is
     * whether the producer saw the close, and whether the closer saw the commit.
     */
    @JCStressTest
    @Outcome(
            id = {"true, true", "true, false", "false, true"},
            expect = ACCEPTABLE,
            desc = "One saw the other.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The frame is accepted and never reported.")
    @State
    public static class Weakened extends CloseCommitStress {
        private final Ring ring = producers.shard.rings().current();
        private final ShardFlags flags = producers.shard.flags();

        public Weakened() {
            super(RingMode.MPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            long position = ring.reserve(ShardRig.SPAN, true);
            start.await();
            r.r1 = flags.has(ShardFlags.CLOSED);
            StartLine.stagger();
            ring.publish(position, ShardRig.COMMITTED);
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            start.await();
            flags.set(ShardFlags.CLOSED);
            r.r2 = Header.isAccepted(ring.word(0));
        }
    }
}
