package io.awp;

/**
 * Tells the {@link ErrorHandler} that {@link StallPolicy#RESTART} has abandoned a frame's call: it may have had its
 * effect, or may yet have it. The frame is never delivered again. The stack trace is that of the stuck thread.
 */
public final class OutcomeUnknownException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Makes the exception, as a pool does; useful in tests of an error handler. */
    public OutcomeUnknownException(String message) {
        super(message);
    }
}
