package io.awp.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.shard.ShardRig;
import io.awp.testing.StartLine;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * A worker's move against its turn: it runs on one thread at a time, and its handler's plain state goes with it. The result is
 * the tags that it handled, and the number of its moves.
 */
public class MoveStress {
    static final int FRAMES = 4;

    final StartLine start = new StartLine();
    final WorkerRig rig = new WorkerRig(RingMode.MPSC, 2, this::inFirstHandler);
    final EventLoop source = rig.loop;
    final EventLoop target = rig.threads.get(1).loop();
    final Worker mover = rig.group.workers().get(1);
    private final long earlierMoves;

    /** Puts both workers on the source loop and closes their shards, so that each loop ends once its work is done. */
    MoveStress() {
        rig.group.requestMove(mover, source.slot());
        rig.group.refresh(target);
        rig.group.refresh(source);
        earlierMoves = mover.counters().moves();
        rig.producers.submit(1);
        new ShardRig(mover.shard(), rig.group.context().keys()).fill(FRAMES);
        rig.group.workers().forEach(worker -> worker.shard().close());
        rig.group.close();
    }

    /** Runs in the one call of the mover's neighbour, whose turn comes first. */
    void inFirstHandler() {
        start.await();
        // A request takes longer to arrive than the mover's turn takes to begin.
        StartLine.stagger();
        StartLine.stagger();
    }

    static void run(EventLoop loop) {
        loop.moveToCaller();
        loop.run();
    }

    final void report(II_Result r) {
        r.r1 = rig.log(mover.index());
        r.r2 = (int) (mover.counters().moves() - earlierMoves);
    }

    /** The source loop hands the worker over between two turns. */
    @JCStressTest
    @Outcome(id = "1234, 0", expect = ACCEPTABLE, desc = "It had finished.")
    @Outcome(id = "1234, 1", expect = ACCEPTABLE, desc = "It moved.")
    @Outcome(expect = FORBIDDEN, desc = "A frame was lost, repeated or out of order.")
    @State
    public static class Requested extends MoveStress {
        @Actor
        public void source() {
            run(source);
        }

        @Actor
        public void target() {
            start.await();
            rig.group.requestMove(mover, target.slot());
            while (mover.seat().loop() == source) {
                Thread.onSpinWait();
            }
            run(target);
        }

        @Arbiter
        public void handled(II_Result r) {
            report(r);
        }
    }

    /** The supervisor takes the worker away, just as its neighbour's call returns. */
    @JCStressTest
    @Outcome(id = "1234, 0", expect = ACCEPTABLE, desc = "The call returned in time.")
    @Outcome(id = "1234, 1", expect = ACCEPTABLE, desc = "It was rescued.")
    @Outcome(expect = FORBIDDEN, desc = "A frame was lost, repeated or out of order.")
    @State
    public static class Rescued extends MoveStress {
        private volatile long ticket = CallState.NONE;

        @Override
        void inFirstHandler() {
            ticket = source.monitor().ticket();
            start.awaitOrLinger();
        }

        @Actor
        public void source() {
            run(source);
        }

        @Actor
        public void supervisorThenTarget() {
            while (ticket == CallState.NONE) {
                Thread.onSpinWait();
            }
            start.await();
            CallMonitor.InterceptedCall call = source.monitor().intercept(ticket);
            if (call != null) {
                call.whileRunning(() -> rig.group.rescue(source, call, List.of(), worker -> target.slot(), null));
            }
            run(target);
        }

        @Arbiter
        public void handled(II_Result r) {
            report(r);
        }
    }

    /** The target loop starts on the worker's frames without waiting for the source to let go. */
    @JCStressTest
    @Outcome(id = "1234, 0", expect = ACCEPTABLE, desc = "The turns did not overlap.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "A frame was lost, repeated or out of order.")
    @State
    public static class Weakened extends MoveStress {
        private void dispatch() {
            rig.group.refresh(source);
            start.await();
            try {
                mover.ring().poll(mover.invoker(), FRAMES);
            } catch (IllegalStateException e) {
                // The other thread has ended this one's frame.
            }
        }

        @Actor
        public void source() {
            dispatch();
        }

        @Actor
        public void target() {
            dispatch();
        }

        @Arbiter
        public void handled(II_Result r) {
            report(r);
        }
    }
}
