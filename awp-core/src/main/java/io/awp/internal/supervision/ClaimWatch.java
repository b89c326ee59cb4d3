package io.awp.internal.supervision;

import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Shard;
import io.awp.internal.worker.PoolContext;

/** Reports an open claim that holds up a shard, and ends those whose owners never will. */
final class ClaimWatch {
    private static final long NOTHING = -1;

    private final PoolContext context;
    private final Shard shard;
    private final Remedies remedies;

    /** The position of the open record that held the workers up at the last look, and how long it has. */
    private long position = NOTHING;

    private long lasted;
    private boolean reported;
    private volatile long forfeited = NOTHING;

    ClaimWatch(PoolContext context, Shard shard, Remedies remedies) {
        this.context = context;
        this.shard = shard;
        this.remedies = remedies;
    }

    void abortTornRecords() {
        abortTornRecords(context, shard);
    }

    static void abortTornRecords(PoolContext context, Shard shard) {
        if (shard.abortTornRecords() > 0) {
            context.notifier()
                    .post(context.event(PoolEvent.Kind.CLAIM_ABORTED, shard)
                            .causedBy(new StackOverflowError("a producer's stack overflowed before its commit")));
        }
    }

    void check(long elapsedNanos) {
        Ring ring = shard.rings().first();
        long cursor = ring.cursor();
        long seen = Header.state(ring.word(cursor)) == Header.OPEN ? cursor : NOTHING;
        if (seen != position || seen == NOTHING) {
            position = seen;
            lasted = 0;
            reported = false;
            return;
        }
        lasted += elapsedNanos;
        for (ClaimRegistry.OpenClaim claim : shard.claims().openOn(shard.index())) {
            if (claim.owner().hasEnded()) {
                abort(claim);
            } else if (claim.position() == position) {
                blame(claim);
            }
        }
    }

    private void abort(ClaimRegistry.OpenClaim claim) {
        boolean reportedAlready = claim.position() == forfeited;
        // Built first: once the claim is gone, its key's id may be reused.
        Event event = event(PoolEvent.Kind.CLAIM_ABORTED, claim);
        if (shard.claims().abortOrphan(claim) && !reportedAlready) {
            context.notifier().post(event);
        }
    }

    private void blame(ClaimRegistry.OpenClaim claim) {
        if (claim.owner().isAbandoned() && position != forfeited && !remedies.isBusyWith(this)) {
            Event event = event(PoolEvent.Kind.CLAIM_ABORTED, claim);
            remedies.start(this, shard, () -> {
                shard.forfeit(claim);
                forfeited = claim.position();
                context.notifier().post(event);
            });
        } else if (!reported && lasted > context.config().supervision().threshold()) {
            reported = true;
            context.notifier().post(event(PoolEvent.Kind.OPEN_CLAIM, claim).lasting(lasted));
        }
    }

    private Event event(PoolEvent.Kind kind, ClaimRegistry.OpenClaim claim) {
        Key key = context.keys().byIdOrNull(claim.keyId());
        return context.event(kind, shard)
                .blaming(CallSnapshot.of("open claim", claim.owner().thread(), key));
    }
}
