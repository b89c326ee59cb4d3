package io.awp.internal.worker;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * Give-up against return: a frame whose call returns just as it is given up on has exactly one owner. The result is
 * whether the worker counted it, and whether the other side took it.
 */
public class GiveUpReturnStress {
    private static final CallSnapshot CALL = CallSnapshot.of("handler", Thread.currentThread(), null);

    final WorkerRig rig = new WorkerRig(frame -> handle());
    private final StartLine start = new StartLine();
    private volatile long ticket;

    GiveUpReturnStress() {
        rig.producers.submit();
    }

    private void handle() {
        rig.shard.halt();
        ticket = rig.worker.control().state();
        start.await();
    }

    final boolean countsFrame() {
        rig.run();
        return rig.seat.processed() == 1;
    }

    /** Returns the handler call's ticket, as that call is about to return. */
    final long awaitCall() {
        while (ticket == 0) {
            Thread.onSpinWait();
        }
        start.await();
        return ticket;
    }

    /** A shutdown's deadline passes. */
    @JCStressTest
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The call returned in time.")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The call was given up on.")
    @Outcome(expect = FORBIDDEN, desc = "The frame has two owners, or none.")
    @State
    public static class AtShutdown extends GiveUpReturnStress {
        @Actor
        public void worker(ZZ_Result r) {
            r.r1 = countsFrame();
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            awaitCall();
            rig.worker.control().freeze();
            r.r2 = rig.seat.surrender() != null;
        }
    }

    /** The supervisor flags the call as stalled, and then abandons it. */
    @JCStressTest
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The call returned in time.")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The call was given up on.")
    @Outcome(expect = FORBIDDEN, desc = "The frame has two owners, or none.")
    @State
    public static class AtStall extends GiveUpReturnStress {
        private final Throwable stall = new IllegalStateException("stalled");

        @Actor
        public void worker(ZZ_Result r) {
            r.r1 = countsFrame();
        }

        @Actor
        public void supervisor(ZZ_Result r) {
            long call = awaitCall();
            synchronized (rig.shard.lock()) {
                if (rig.worker.control().flag(call, CALL) == null) {
                    return;
                }
            }
            StartLine.stagger();
            synchronized (rig.shard.lock()) {
                r.r2 = rig.worker.control().abandon(CallGuard.flagged(call), stall, null) && rig.seat.owed != null;
            }
        }
    }

    /** The worker takes a load of its ticket, not a CAS, as proof that it owns the seat. Any hardware can show that. */
    @JCStressTest
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The call returned in time.")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The call was given up on.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The frame has two owners, or none.")
    @State
    public static class Weakened {
        private final CallGuard guard = new CallGuard();
        private final long ticket = guard.state();
        private final StartLine start = new StartLine();

        @Actor
        public void worker(ZZ_Result r) {
            start.await();
            r.r1 = guard.state() == ticket;
            if (r.r1) {
                guard.exit();
            }
        }

        @Actor
        public void supervisor(ZZ_Result r) {
            start.await();
            r.r2 = guard.revoke(ticket);
        }
    }
}
