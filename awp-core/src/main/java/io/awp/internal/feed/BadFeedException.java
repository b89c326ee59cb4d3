package io.awp.internal.feed;

import java.io.IOException;

/** Says why a feed must be closed. */
final class BadFeedException extends IOException {
    private static final long serialVersionUID = 1;

    BadFeedException(String why) {
        super(why);
    }
}
