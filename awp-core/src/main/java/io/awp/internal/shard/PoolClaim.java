package io.awp.internal.shard;

import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingClaim;

/** A producer's reusable claim. */
final class PoolClaim extends RingClaim {
    private final Inlet[] inlets;

    /** An index rather than the inlet: it changes with every key, and a reference store costs a barrier. */
    int shard;

    int keyId;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    PoolClaim(Inlet[] inlets) {
        super(inlets[0].shard().rings().current());
        this.inlets = inlets;
    }

    @Override
    protected void publish(Ring ring, long position, long word) {
        inlets[shard].publish(ring, position, word);
    }

    boolean isOpenOn(Shard other) {
        return isOpen() && shard == other.index();
    }
}
