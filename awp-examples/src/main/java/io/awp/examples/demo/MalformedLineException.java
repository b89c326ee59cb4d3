package io.awp.examples.demo;

/** A line that starts as a message does, but is not a whole one. */
final class MalformedLineException extends Exception {
    private static final long serialVersionUID = 1L;

    MalformedLineException(String cause) {
        super(cause, null, false, false);
    }
}
