package io.awp.internal.shard;

import io.awp.internal.ring.Region;
import io.awp.internal.routing.InternedKey;

/** Takes a shard's frames that do not go through its ring. It never waits for room. */
public interface Bypass {
    /** The largest payload that it takes. */
    int maxPayload();

    /** Throws unless a frame may have this length. */
    void requireFits(InternedKey key, int length);

    /** Throws unless a frame could be submitted now. */
    void requireAdmitted(InternedKey key, int length);

    /** Copies a frame in, from a source that {@link Region#putPayload} takes, or throws as {@link #requireAdmitted} does. */
    void submit(InternedKey key, Object source, int offset, int length, int flags, long stamp);
}
