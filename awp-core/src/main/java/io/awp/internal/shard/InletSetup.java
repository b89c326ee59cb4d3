package io.awp.internal.shard;

import io.awp.RingMode;
import io.awp.Timing;

/** What all inlets of a pool have in common. */
public record InletSetup(RingMode mode, boolean timestamps, Timing timing, int shards, ClaimRegistry claims) {}
