package io.awp.internal.worker;

import io.awp.internal.ring.Handles;
import io.awp.internal.ring.Padded;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Decides who owns a worker's seat: its reader, its counters and the frame that it holds.
 *
 * <p>Between calls the worker owns it, and runs only library code. To call user code it publishes a new ticket with a
 * release store, which hands the seat over; afterwards it must win it back with a CAS before it counts or frees
 * anything. Meanwhile another thread may take the seat with a CAS on the same ticket. Exactly one of them wins, so a
 * frame is never both counted by the worker and reported by the other. Tickets are never reused, so the other thread
 * cannot hit a later call by mistake; and they tell it that a call is still the same one, with no clock read here.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals never leave this class.
public final class CallGuard extends Padded {
    /** The seat was taken during a call. */
    static final long REVOKED = -1;

    /** The worker left the seat of its own accord. */
    static final long EXITED = -2;

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", long.class);
    private static final Activity[] ACTIVITIES = Activity.values();

    // A state is a call count, then four bits that are 0 between calls and otherwise name the activity.
    private static final long ACTIVITY_MASK = 15;
    private static final long FLAGGED = 16;
    private static final long NEXT_CALL = 32;

    private volatile long state = Activity.START.ordinal() + 1L;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    /** Hands the seat over for a call, and returns the ticket for {@link #tryLeave}. */
    long enter(Activity activity) {
        long ticket = (long) STATE.get(this) + NEXT_CALL + activity.ordinal() + 1;
        STATE.setRelease(this, ticket);
        return ticket;
    }

    /** Wins the seat back, unless another thread has flagged or revoked the call. */
    boolean tryLeave(long ticket) {
        return STATE.compareAndSet(this, ticket, ticket & -NEXT_CALL);
    }

    /** Marks a call, so that its worker comes back through the slow path. */
    boolean flag(long ticket) {
        return STATE.compareAndSet(this, ticket, flagged(ticket));
    }

    public static long flagged(long ticket) {
        return ticket | FLAGGED;
    }

    /** Takes the seat from a call. */
    boolean revoke(long ticket) {
        return STATE.compareAndSet(this, ticket, REVOKED);
    }

    /** Leaves the seat for good, unless it was taken. Only the worker's thread may. */
    void exit() {
        long last;
        do {
            last = state;
        } while (last != REVOKED && !STATE.compareAndSet(this, last, EXITED));
    }

    public long state() {
        return state;
    }

    public static boolean isCall(long state) {
        return state >= 0 && (state & ACTIVITY_MASK) != 0;
    }

    public static Activity activity(long ticket) {
        return ACTIVITIES[(int) (ticket & ACTIVITY_MASK) - 1];
    }
}
