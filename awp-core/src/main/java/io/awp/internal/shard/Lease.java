package io.awp.internal.shard;

import io.awp.internal.concurrent.Actor;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.routing.KeyTable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * All that one {@link Actor} has of a {@link PoolProducer}: its claims and its batch. A worker's replacement gets a new lease,
 * so it shares nothing with an abandoned call that a late write could harm.
 */
final class Lease extends Padded {
    private static final VarHandle CLAIM = MethodHandles.arrayElementVarHandle(PoolClaim[].class);

    /** It is 1 while a claim or the batch is open. It is a long so that it lies before the padding. */
    private long busy;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    final Shard[] shards;
    private final KeyTable keys;

    /** The claims for single frames by shard, and then those for units. */
    private final @Nullable PoolClaim[] claims;

    private volatile Actor owner = Actor.NOBODY;
    private volatile boolean superseded;
    private @Nullable BypassClaim bypassClaim;
    private @Nullable PoolBatch batch;

    Lease(KeyTable keys, Shard[] shards) {
        this.keys = keys;
        this.shards = shards;
        this.claims = new PoolClaim[2 * shards.length];
    }

    /** Returns a shard's claim for single frames, or null unless the caller may just open it. */
    @Nullable
    PoolClaim idleClaim(int shard) {
        return busy == 0 && owner.isCurrent() ? claims[shard] : null;
    }

    /** Returns the claim on a ring, and makes it if the shard has changed its ring. */
    PoolClaim claimOn(ShardRing ring, boolean unit) {
        int index = ring.shard + (unit ? shards.length : 0);
        PoolClaim claim = claims[index];
        if (claim == null || claim.ring != ring) {
            Publication publication = shards[ring.shard].publication();
            claim = unit ? new UnitClaim(this, publication, ring) : new PoolClaim(this, publication, ring);
            claims[index] = claim;
        }
        return claim;
    }

    BypassClaim bypassClaim() {
        if (bypassClaim == null) {
            bypassClaim = new BypassClaim(this, shards[0].bypass().maxPayload());
        }
        return bypassClaim;
    }

    PoolBatch batch() {
        if (batch == null) {
            batch = new PoolBatch(this, keys);
        }
        return batch;
    }

    boolean isBatching() {
        return batch != null && batch.isOpen();
    }

    boolean isBusy() {
        return busy != 0;
    }

    void setBusy(boolean open) {
        busy = open ? 1 : 0;
    }

    Actor owner() {
        return owner;
    }

    /** The caller holds the {@link ClaimRegistry}'s lock. */
    void setOwner(Actor actor) {
        owner = actor;
    }

    void supersede() {
        superseded = true;
    }

    /** Whether it belongs to a call that has been given up on, or to a worker that has been replaced. */
    boolean isLost() {
        return superseded || owner.isAbandoned();
    }

    /** The claim that is open on a shard's ring, if any. Only the owner can be sure of the answer. */
    @Nullable
    PoolClaim openOn(int shard) {
        for (int i = shard; i < claims.length; i += shards.length) {
            PoolClaim claim = claims[i];
            if (claim != null && claim.isOpen()) {
                return claim;
            }
        }
        return null;
    }

    boolean holdsUpARing() {
        return Arrays.stream(claims).anyMatch(claim -> claim != null && claim.isOpen() && !claim.ring.isSpent());
    }

    /** Lets go of the spent rings of a shard. The owner makes a new claim when it needs one. */
    void forgetSpentRings(int shard) {
        for (int i = shard; i < claims.length; i += shards.length) {
            PoolClaim claim = claims[i];
            if (claim != null && claim.ring.isSpent() && !claim.isOpen()) {
                // The owner may just have put a claim on the fresh ring here.
                boolean unused = CLAIM.compareAndSet(claims, i, claim, (PoolClaim) null);
            }
        }
    }

    void forgetRings() {
        Arrays.fill(claims, null);
    }

    /** Aborts the open claim, if any, and sends what an open batch holds. */
    void close() {
        for (PoolClaim claim : claims) {
            if (claim != null) {
                claim.close();
            }
        }
        forgetRings();
        abortBypassClaim();
        if (batch != null) {
            batch.close();
        }
    }

    void abortBypassClaim() {
        if (bypassClaim != null) {
            bypassClaim.close();
        }
    }
}
