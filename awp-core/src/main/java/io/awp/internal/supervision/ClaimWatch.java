package io.awp.internal.supervision;

import io.awp.PoolEvent.Kind;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.ClaimRegistry.OpenClaim;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.CallSnapshot;
import io.awp.internal.worker.Crew;

/** Reports an open claim that holds up a shard, and aborts those whose threads have died. */
final class ClaimWatch {
    private final Shard shard;
    private final KeyTable keys;
    private final ClaimRegistry claims;
    private final long threshold;
    private final EventFeed events;
    private final Stopwatch stopwatch = new Stopwatch();
    private long reportedPosition = Stopwatch.NOTHING;

    ClaimWatch(Crew crew, ClaimRegistry claims, long threshold, EventFeed events) {
        this.shard = crew.shard();
        this.keys = crew.setup().keys();
        this.claims = claims;
        this.threshold = threshold;
        this.events = events;
    }

    void check(long elapsedNanos) {
        Ring ring = shard.rings().first().ring();
        long position = ring.cursor();
        long nanos = stopwatch.observe(ring.isOpenAt(position) ? position : Stopwatch.NOTHING, elapsedNanos);
        if (nanos == 0) {
            return;
        }
        for (OpenClaim claim : claims.openOn(shard)) {
            if (!claim.owner().isAlive()) {
                // Built first: once the claim is gone, its key's id may be reused.
                Event event = blame(Kind.CLAIM_ABORTED, claim);
                if (claims.abortOrphan(claim)) {
                    events.post(event);
                }
            } else if (claim.position() == position && position != reportedPosition && nanos > threshold) {
                reportedPosition = position;
                events.post(blame(Kind.OPEN_CLAIM, claim).lasting(nanos));
            }
        }
    }

    private Event blame(Kind kind, OpenClaim claim) {
        return Event.of(kind, shard).blaming(CallSnapshot.of("open claim", claim.owner(), keys.byId(claim.keyId())));
    }
}
