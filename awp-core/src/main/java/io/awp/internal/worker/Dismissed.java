package io.awp.internal.worker;

/** Unwinds a worker's loop when it comes back from a call to find its seat taken. User code never sees it. */
final class Dismissed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Dismissed() {
        super(null, null, false, false);
    }
}
