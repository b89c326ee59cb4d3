package io.awp.examples.demo;

import java.io.IOException;

/** A file as a whole is not text or does not fit the options, so no one line is to blame. */
final class WrongFormatException extends IOException {
    private static final long serialVersionUID = 1L;

    WrongFormatException(String cause) {
        super(cause);
    }
}
