package io.awp.internal.pool;

import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Inlet;
import io.awp.internal.worker.Crew;
import java.time.Duration;
import java.util.List;

/** A pool's machinery, before anything runs it. */
record Parts(
        String name,
        KeyTable keys,
        List<Inlet> inlets,
        ClaimRegistry claims,
        List<Crew> crews,
        Duration shutdownTimeout) {}
