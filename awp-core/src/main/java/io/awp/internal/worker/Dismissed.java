package io.awp.internal.worker;

/** Unwinds a worker's loop when it comes back from a call to find its seat taken. User code never sees it. */
final class Dismissed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Shared, so that throwing it works when the heap is full. It holds no state. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    static final Dismissed INSTANCE = new Dismissed();

    private Dismissed() {
        super(null, null, false, false);
    }
}
