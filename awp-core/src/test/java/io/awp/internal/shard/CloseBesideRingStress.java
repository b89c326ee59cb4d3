package io.awp.internal.shard;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RejectedException;
import io.awp.RingMode;
import io.awp.internal.dispatch.WorkerRig;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

/** What does not go through the ring, against a close: the worker drains it if and only if it was accepted. */
public class CloseBesideRingStress {
    final StartLine start = new StartLine();

    final void closeAndDrain(WorkerRig rig) {
        start.await();
        rig.producers.close();
        rig.drain();
    }

    /** A conflated frame against the seal of its slot. The result is whether it was accepted, and the tags handled. */
    @JCStressTest
    @Outcome(id = "true, 12", expect = ACCEPTABLE, desc = "Accepted and handled.")
    @Outcome(id = "false, 1", expect = ACCEPTABLE, desc = "Refused.")
    @Outcome(expect = FORBIDDEN, desc = "Lost, repeated, or both refused and handled.")
    @State
    public static class Conflated extends CloseBesideRingStress {
        private final WorkerRig rig = WorkerRig.conflating();

        /** The first frame makes the slot, so that the race is not settled by the lock around that. */
        public Conflated() {
            rig.producers.submit(1);
            rig.catchUp();
        }

        @Actor
        public void producer(ZI_Result r) {
            start.await();
            StartLine.stagger();
            r.r1 = rig.producers.submit(2);
        }

        @Actor
        public void worker(ZI_Result r) {
            closeAndDrain(rig);
            r.r2 = rig.log();
        }
    }

    /** An urgent task. The result is whether it was accepted, and how often it ran. */
    @JCStressTest
    @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "Accepted and run.")
    @Outcome(id = "false, 0", expect = ACCEPTABLE, desc = "Refused.")
    @Outcome(expect = FORBIDDEN, desc = "Lost, repeated, or both refused and run.")
    @State
    public static class Urgent extends CloseBesideRingStress {
        private final WorkerRig rig = new WorkerRig(RingMode.MPSC);
        private int runs;

        @Actor
        public void producer(ZI_Result r) {
            UrgentTasks tasks = rig.shard.urgentTasks();
            tasks.prepare();
            start.await();
            StartLine.stagger();
            try {
                tasks.add(rig.producers.key, () -> runs++);
                r.r1 = true;
            } catch (RejectedException e) {
                r.r1 = false;
            }
        }

        @Actor
        public void worker(ZI_Result r) {
            closeAndDrain(rig);
            r.r2 = runs;
        }
    }
}
