package io.awp.internal.dispatch;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.awp.internal.event.Activity;
import io.awp.testing.StartLine;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * A step inside a call against the call's abandonment: the step is over before the supervisor takes the worker, or never
 * begins. A step makes two changes. The result is how many the supervisor saw, and how many were made in the end.
 */
@JCStressTest
@Outcome(id = "2, 2", expect = ACCEPTABLE, desc = "The step came first.")
@Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "The step was refused.")
@Outcome(expect = FORBIDDEN, desc = "The step ran beside the supervisor, or after it.")
@State
public class StepAbandonStress {
    /** Long enough for a step to be often under way when the supervisor has waited out its delay. */
    private static final long STEP_NANOS = 100_000;

    private final StartLine start = new StartLine();
    private final CallState calls = new CallState(Thread.currentThread(), true);
    private final long ticket = calls.enter(CallState.call(Activity.FRAME, 0));
    private volatile boolean entered;
    private int changes;

    @Actor
    public void worker() {
        calls.moveTo(Thread.currentThread());
        entered = true;
        start.awaitOrLinger();
        if (calls.beginStep()) {
            changes++;
            LockSupport.parkNanos(STEP_NANOS);
            changes++;
            calls.endStep();
        }
    }

    @Actor
    public void supervisor(II_Result r) {
        while (!entered) {
            Thread.onSpinWait();
        }
        start.await();
        CallMonitor.InterceptedCall call =
                Objects.requireNonNull(calls.monitor().intercept(ticket));
        call.whileRunning(() -> {
            call.abandon();
            r.r1 = changes;
            return true;
        });
    }

    @Arbiter
    public void made(II_Result r) {
        r.r2 = changes;
    }
}
