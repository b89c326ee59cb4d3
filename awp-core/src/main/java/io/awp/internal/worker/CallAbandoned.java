package io.awp.internal.worker;

/** Unwinds an event loop when it comes back from a call that has been abandoned. User code never sees it. */
final class CallAbandoned extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Shared, so that throwing it works when the heap is full. It holds no state. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    static final CallAbandoned INSTANCE = new CallAbandoned();

    private CallAbandoned() {
        super(null, null, false, false);
    }
}
