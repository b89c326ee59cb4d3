package io.awp.internal.dispatch;

/** Unwinds an event loop when it comes back from a call that has been abandoned. User code never sees it. */
final class CallAbandoned extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** It holds no state, so one will do. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    static final CallAbandoned INSTANCE = new CallAbandoned();

    private CallAbandoned() {
        super(null, null, false, false);
    }
}
