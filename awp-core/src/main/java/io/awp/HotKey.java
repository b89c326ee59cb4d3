package io.awp;

import io.awp.internal.metrics.KeyShare;

/**
 * An immutable estimate, from the timed frames, of one key's part of its shard's recent traffic. Any thread may read
 * it.
 */
public sealed interface HotKey permits KeyShare {

    /** Returns the key, which may have been retired since. */
    Key key();

    /** Returns its part of the shard's frames, or of their handler time, from 0 to 1. */
    double share();
}
