package io.awp.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.internal.event.Activity;
import io.awp.testing.StartLine;
import java.util.Objects;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Give-up against return: a frame whose call returns just as it is given up on has exactly one owner. */
public class GiveUpReturnStress {
    final StartLine start = new StartLine();

    /** A shutdown's deadline passes. The result is whether the worker counted the frame, and whether the shutdown took it. */
    @JCStressTest
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The call returned in time.")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The call was given up on.")
    @Outcome(expect = FORBIDDEN, desc = "The frame has two owners, or none.")
    @State
    public static class Real extends GiveUpReturnStress {
        private final WorkerRig rig = new WorkerRig(RingMode.MPSC, 1, this::handle);
        private volatile long ticket = CallState.NONE;

        private void handle() {
            ticket = rig.loop.monitor().ticket();
            start.awaitOrLinger();
        }

        @Actor
        public void worker(ZZ_Result r) {
            rig.loop.moveToCaller();
            rig.producers.submit(1);
            try {
                rig.turn();
            } catch (CallAbandoned e) {
                // This is how a call that was given up on returns.
            }
            r.r1 = rig.worker.processed() == 1;
        }

        @Actor
        public void shutdown(ZZ_Result r) {
            while (ticket == CallState.NONE) {
                Thread.onSpinWait();
            }
            start.await();
            CallMonitor.InterceptedCall call = rig.loop.monitor().intercept(ticket);
            r.r2 = call != null
                    && call.whileRunning(() -> {
                        rig.group.abandonAtShutdown(rig.threads.get(0), call);
                        return true;
                    });
        }
    }

    /**
     * Intercepts with no wait. The result is whether the call still seemed to run, and whether it came back through its
     * monitor.
     */
    @JCStressTest
    @Outcome(
            id = {"true, true", "false, true", "false, false"},
            expect = ACCEPTABLE,
            desc = "The call was held, or seen to be over.")
    @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "The frame has two owners.")
    @State
    public static class Weakened extends GiveUpReturnStress {
        private final CallState calls = new CallState(Thread.currentThread(), true);
        private final long ticket = calls.enter(CallState.call(Activity.FRAME, 0));
        private boolean cameBack;

        /** Leaves an action with the monitor, which the call runs if it comes back that way, and clears the flag again. */
        public Weakened() {
            CallMonitor monitor = calls.monitor();
            Objects.requireNonNull(monitor.intercept(ticket)).markStalled(() -> cameBack = true);
            calls.setIntercepted(false);
        }

        @Actor
        public void worker() {
            start.awaitWithSlowStores();
            calls.leave(ticket);
        }

        @Actor
        public void supervisor(ZZ_Result r) {
            start.await();
            calls.setIntercepted(true);
            r.r1 = calls.ticket() == ticket;
        }

        @Arbiter
        public void held(ZZ_Result r) {
            r.r2 = cameBack;
        }
    }
}
