package io.awp.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.RingMode;
import io.awp.testing.StartLine;
import org.openjdk.jcstress.annotations.Actor;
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
}
