package io.awp.internal.routing;

import io.awp.Key;

/** Refuses a retired key. It has a type of its own so that a submit by labels can make the key anew. */
public final class RetiredKeyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public RetiredKeyException(Key key) {
        super("key " + key + " is retired; get a new one from key(feed, symbol)");
    }
}
