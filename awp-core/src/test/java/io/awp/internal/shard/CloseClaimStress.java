package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.internal.ring.Ring;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * A reservation against a close: a worker that stops at the tail has handled every frame that was accepted. The result is
 * whether the frame was accepted, and whether it was handled.
 */
public class CloseClaimStress {
    final WorkerRig rig;
    final StartLine start = new StartLine();

    CloseClaimStress(RingMode mode) {
        rig = new WorkerRig(mode);
    }

    final boolean submit() {
        rig.shard.requireProducer();
        start.awaitWithSlowStores();
        return rig.producers.submit(1);
    }

    final boolean closeAndDrain() {
        start.await();
        rig.producers.close();
        rig.drain();
        return rig.log() == 1;
    }

    /** The CAS on the tail is the producer's fence. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Accepted and handled.")
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Refused.")
    @Outcome(expect = FORBIDDEN, desc = "Lost, or both refused and handled.")
    @State
    public static class MultiProducer extends CloseClaimStress {
        public MultiProducer() {
            super(RingMode.MPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            r.r1 = submit();
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            r.r2 = closeAndDrain();
        }
    }

    /** The producer has no fence, and the close waits for its stores. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Accepted and handled.")
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Refused.")
    @Outcome(expect = FORBIDDEN, desc = "Lost, or both refused and handled.")
    @State
    public static class SingleProducer extends CloseClaimStress {
        public SingleProducer() {
            super(RingMode.SPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            r.r1 = submit();
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            r.r2 = closeAndDrain();
        }
    }

    /**
     * Loads the flags before it stores the tail, as a processor may, against a closer that does not wait. The result is
     * whether the producer saw the close, and whether the closer saw the reservation.
     */
    @JCStressTest
    @Outcome(
            id = {"true, true", "true, false", "false, true"},
            expect = ACCEPTABLE,
            desc = "One saw the other.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The worker stops short of an accepted frame.")
    @State
    public static class Weakened extends CloseClaimStress {
        private final Ring ring = rig.shard.rings().current();
        private final ShardFlags flags = rig.shard.flags();

        public Weakened() {
            super(RingMode.SPSC);
        }

        @Actor
        public void producer(ZZ_Result r) {
            start.await();
            r.r1 = flags.has(ShardFlags.CLOSED);
            StartLine.stagger();
            ring.publish(ring.reserve(ShardRig.SPAN, false), ShardRig.COMMITTED);
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            start.await();
            flags.set(ShardFlags.CLOSED | ShardFlags.DRAINING);
            r.r2 = ring.tail() > 0;
        }
    }
}
