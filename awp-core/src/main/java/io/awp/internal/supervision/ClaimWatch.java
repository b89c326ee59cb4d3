package io.awp.internal.supervision;

import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.ClaimRegistry;
import io.awp.internal.shard.Shard;
import java.util.List;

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
        Event event = abortedEvent(claim);
        if (shard.claims().abortOrphan(claim) && !reportedAlready) {
            context.notifier().post(event);
        }
    }

    private void blame(ClaimRegistry.OpenClaim claim) {
        if (claim.owner().isAbandoned() && position != forfeited && !remedies.isBusyWith(this)) {
            Event event = abortedEvent(claim);
            remedies.start(this, shard, () -> {
                shard.forfeit(claim);
                forfeited = claim.position();
                context.notifier().post(event);
            });
        } else if (!reported && lasted > context.config().supervision().threshold()) {
            reported = true;
            Event event = context.event(PoolEvent.Kind.OPEN_CLAIM, shard).lasting(lasted);
            Key key = context.keys().byIdOrNull(claim.keyId());
            remedies.start(
                    claim,
                    shard,
                    () -> context.notifier()
                            .post(event.blaming(
                                    CallSnapshot.of("open claim", claim.owner().thread(), key))));
        }
    }

    private Event abortedEvent(ClaimRegistry.OpenClaim claim) {
        Key key = context.keys().byIdOrNull(claim.keyId());
        return context.event(PoolEvent.Kind.CLAIM_ABORTED, shard)
                .blaming(CallSnapshot.of("open claim", claim.owner().thread(), key, List.of()));
    }
}
