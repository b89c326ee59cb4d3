package io.awp.internal.ring;

import io.awp.Claim;
import io.awp.internal.concurrent.Padded;

/** Does for a claim what {@link Padded} does for other objects. */
@SuppressWarnings("unused")
public abstract sealed class PaddedClaim extends Claim permits RingClaim {
    private int gap;
    private long p0, p1, p2, p3, p4, p5, p6, p7;

    PaddedClaim() {}
}
