package io.awp.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.ShardRig;
import io.awp.testing.StartLine;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A room callback against the worker that empties the ring and goes to sleep: the callback is sent exactly once. */
public class RoomCallbackStress {
    final WorkerRig rig = new WorkerRig(RingMode.MPSC);
    final StartLine start = new StartLine();

    RoomCallbackStress() {
        rig.producers.fill(ShardRig.FRAMES);
    }

    /** The result is the number of calls at once, the number through the courier, and 1 if the worker slept instead. */
    @JCStressTest
    @Outcome(id = "1, 0, 0", expect = ACCEPTABLE, desc = "There was room already.")
    @Outcome(id = "0, 1, 0", expect = ACCEPTABLE, desc = "The worker sent the callback.")
    @Outcome(expect = FORBIDDEN, desc = "The callback was missed or repeated.")
    @State
    public static class Real extends RoomCallbackStress {
        private final AtomicInteger called = new AtomicInteger();
        private final AtomicInteger sent = new AtomicInteger();

        private boolean isDone() {
            return called.get() + sent.get() > 0;
        }

        @Actor
        public void producer(III_Result r) {
            start.await();
            rig.shard.publication().onRoom(1, called::incrementAndGet, callback -> sent.incrementAndGet());
            r.r3 = rig.sleepsThrough(this::isDone) ? 1 : 0;
            if (r.r3 != 0) {
                // A close sends every callback, which lets the worker go.
                rig.shard.close();
            }
        }

        @Actor
        public void worker() {
            rig.adoptLoop();
            start.awaitWithSlowStores();
            rig.turn();
            rig.serveUntil(this::isDone);
        }

        @Arbiter
        public void calls(III_Result r) {
            rig.turn();
            r.r1 = called.get();
            r.r2 = sent.get();
        }
    }

    /** Looks for room before it sets the flag. The result is whether it saw room, and whether the worker saw the flag. */
    @JCStressTest
    @Outcome(
            id = {"true, true", "true, false", "false, true"},
            expect = ACCEPTABLE,
            desc = "One saw the other.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The callback is missed.")
    @State
    public static class Weakened extends RoomCallbackStress {
        @Actor
        public void producer(ZZ_Result r) {
            start.await();
            r.r1 = rig.shard.rings().current().hasRoom(ShardRig.SPAN);
            StartLine.stagger();
            rig.shard.flags().set(ShardFlags.WATCHED);
        }

        @Actor
        public void worker(ZZ_Result r) {
            RingSource reader = rig.worker.ring();
            reader.finish(reader.peek());
            start.await();
            reader.release();
            VarHandle.fullFence();
            r.r2 = rig.shard.flags().has(ShardFlags.WATCHED);
        }
    }
}
