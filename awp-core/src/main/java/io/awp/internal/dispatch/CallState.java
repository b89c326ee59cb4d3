package io.awp.internal.dispatch;

import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.concurrent.StoreDelay;
import io.awp.internal.event.Activity;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Says which call into user code a thread is in, and decides who may touch the state of its workers.
 *
 * <p>Between calls the thread owns its workers' readers and counters, and runs only library code. To call user code it
 * publishes a new <i>ticket</i> with a release store. After that store, the supervisor may take the workers away. Tickets are never reused, so they tell another
 * thread that a call is still the same one, with no clock read here.
 *
 * <p><b>Give-up against return.</b> After the call the thread stores that it has left, and then reads {@link
 * #intercepted}, with no fence. The {@link CallMonitor} sets that flag, waits out a {@link StoreDelay}, and then reads the ticket. If the ticket is still there, the thread is sure to see the flag, and to come back
 * through the monitor's lock before it counts or frees anything. So a frame is never both counted by its worker and
 * reported by the supervisor, and a worker never runs on two threads.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals never leave this class.
public final class CallState extends Padded {
    /** Stands for no call. */
    public static final long NONE = -1;

    /** The worker of a call that the thread makes for itself. */
    static final int NO_WORKER = (1 << 13) - 1;

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", long.class);
    private static final Activity[] ACTIVITIES = Activity.values();

    // A state is a count of calls, a worker's index, a bit for a step, and five bits that are 0 between calls or else
    // name the activity.
    private static final int WORKER_SHIFT = 6;
    private static final long ACTIVITY_MASK = 31;
    private static final long IN_STEP = 32;
    private static final long NEXT_CALL = (NO_WORKER + 1L) << WORKER_SHIFT;

    private volatile long state;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    /** Sends the thread through its monitor when the call returns. Only that clears it. */
    private volatile boolean intercepted;

    /** It changes only in a threadless pool. */
    private volatile Thread thread;

    // These hold the last throw of user code on this thread, for a call that comes back after its worker has gone on.
    private long thrownIn = NONE;
    private @Nullable Throwable thrown;

    private final boolean keepsInterrupts;
    private final CallMonitor monitor = new CallMonitor(this);

    /** A pool's own thread begins inside a call, which it leaves once it runs. */
    CallState(Thread thread, boolean borrowed) {
        this.thread = thread;
        this.keepsInterrupts = borrowed;
        this.state = borrowed ? 0 : call(Activity.START, NO_WORKER);
    }

    /** Returns what to pass to {@link #enter}. */
    static int call(Activity activity, int worker) {
        return worker << WORKER_SHIFT | (activity.ordinal() + 1);
    }

    /** Begins a call, and returns its ticket. */
    long enter(int call) {
        long ticket = ((long) STATE.get(this) & -NEXT_CALL) + NEXT_CALL + call;
        STATE.setRelease(this, ticket);
        return ticket;
    }

    /** Ends a call, or throws {@link CallAbandoned} if it was given up on. */
    void leave(long ticket) {
        STATE.setRelease(this, ticket & -NEXT_CALL);
        if (intercepted) {
            monitor.returned(ticket);
        }
        // An interrupt that the call left behind must not reach the next call, nor keep the thread from parking.
        if (!keepsInterrupts) {
            Thread.interrupted();
        }
    }

    /**
     * Takes the workers back for a moment, inside a call. It is the same handshake as {@link #leave}. Returns false if the call
     * has been abandoned.
     */
    boolean beginStep() {
        markStep();
        if (intercepted) {
            endStep();
            return monitor.beginStep();
        }
        return true;
    }

    void noteThrow(long ticket, Throwable failure) {
        thrownIn = ticket;
        thrown = failure;
    }

    /** What the call that was given up on has thrown, if anything. Only its own thread may ask. */
    @Nullable
    Throwable thrownByLastCall() {
        return thrownIn == ticket() ? thrown : null;
    }

    void setIntercepted(boolean value) {
        intercepted = value;
    }

    void markStep() {
        STATE.setRelease(this, (long) STATE.get(this) | IN_STEP);
    }

    void endStep() {
        STATE.setRelease(this, (long) STATE.get(this) & ~IN_STEP);
    }

    boolean isInStep() {
        return (state & IN_STEP) != 0;
    }

    /** For the monitor, on the thread itself: shows the call as running, or as over. */
    void setRunning(long ticket, boolean running) {
        state = running ? ticket : ticket & -NEXT_CALL;
    }

    /** The ticket of the call that is running, or {@link #NONE}. */
    long ticket() {
        long seen = state;
        return (seen & ACTIVITY_MASK) == 0 ? NONE : seen & ~IN_STEP;
    }

    /** Whether the caller is this thread, in a call of the given worker. */
    boolean isCallerIn(int worker) {
        return thread == Thread.currentThread() && isCallOf(ticket(), worker);
    }

    static boolean isCallOf(long ticket, int worker) {
        return worker(ticket) == worker;
    }

    public static Activity activity(long ticket) {
        return ACTIVITIES[(int) (ticket & ACTIVITY_MASK) - 1];
    }

    /** It is {@link #NO_WORKER} for {@link #NONE} too. */
    static int worker(long ticket) {
        return (int) (ticket >>> WORKER_SHIFT) & NO_WORKER;
    }

    Thread thread() {
        return thread;
    }

    void moveTo(Thread caller) {
        thread = caller;
    }

    CallMonitor monitor() {
        return monitor;
    }
}
