package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.concurrent.Stacks;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Opens claims on a pool's shards. It belongs to the {@link Actor} that claimed last. One that takes it from an abandoned
 * call gets claims of its own, so the two share nothing that a late write could harm.
 */
public final class PoolProducer extends Padded implements Producer {
    /**
     * 1 while a claim is open. An abandoned call may set it late, so it is only a hint. It is a long, because the JVM would
     * put a narrower field after the padding.
     */
    long claimOpen;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private final KeyTable keys;
    private final ShardPublisher[] publishers;
    private final ClaimRegistry registry;
    private volatile Actor owner = Actor.NOBODY;

    /** The owner's claims, by shard. The registry clears one whose ring is spent. */
    private volatile @Nullable PoolClaim[] claims;

    // Guarded by this producer's monitor.
    private ClaimRegistry.@Nullable Lease lease;
    private boolean closed;

    public PoolProducer(KeyTable keys, ShardPublisher[] publishers, ClaimRegistry registry) {
        this.keys = keys;
        this.publishers = publishers;
        this.registry = registry;
        this.claims = new PoolClaim[publishers.length];
    }

    @Override
    public Claim claim(Key key, int length) {
        return Objects.requireNonNull(open(key, length, ShardPublisher.FOREVER));
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length) {
        return open(key, length, 0);
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length, Duration timeout) {
        return open(key, length, TimeUnit.NANOSECONDS.convert(timeout));
    }

    private @Nullable PoolClaim open(Key anyKey, int length, long timeoutNanos) {
        InternedKey key = keys.own(anyKey);
        // Before the owner is read: a new owner changes that first, so these are not the new owner's claims.
        PoolClaim claim = claims[key.shard()];
        if (claim != null && claimOpen == 0 && owner.isCurrent() && claim.tryOpen(key, length)) {
            claimOpen = 1;
            return claim;
        }
        return openSlowly(key, length, timeoutNanos);
    }

    /**
     * Makes the caller the owner if it is not, waits for room, and follows a change of ring. It is one long method on purpose:
     * see {@link Backpressure#reserve}.
     */
    private @Nullable PoolClaim openSlowly(InternedKey key, int length, long timeoutNanos) {
        @Nullable PoolClaim[] own = claims;
        if (claimOpen != 0 || !owner.isCurrent()) {
            Stacks.requireHeadroom();
            synchronized (this) {
                if (closed) {
                    throw new IllegalStateException("this producer is closed; get another from newProducer()");
                }
                Actor caller = Actor.current();
                if (hasLostIt(caller)) {
                    throw new IllegalStateException(
                            "this call was abandoned, and its producer now belongs to " + owner.describe());
                }
                // What a replaced worker has left open stays in the registry, where the supervisor deals with it.
                boolean inherits = caller.succeeds(owner) || (owner.isAbandoned() && !owner.isCurrent());
                if (!inherits && ClaimRegistry.hasOpenClaim(claims)) {
                    throw RingClaim.stillOpen();
                }
                own = inherits ? new PoolClaim[publishers.length] : claims;
                if (!owner.isCurrent()) {
                    lease = registry.transfer(inherits ? null : lease, caller, own);
                    owner = caller;
                    claims = own;
                    fill(own);
                }
                claimOpen = 0;
            }
        }
        ShardPublisher publisher = publishers[key.shard()];
        int shape = publisher.shape(length);
        long stamp = ShardPublisher.stamp(shape);
        long position = publisher.reserveSlowly(key, shape, timeoutNanos);
        if (position < 0) {
            return null;
        }
        ShardRing ring = publisher.ringAt(position);
        try {
            PoolClaim claim = own[key.shard()];
            if (claim == null || claim.ring != ring) {
                claim = new PoolClaim(this, publisher, ring);
                own[key.shard()] = claim;
            }
            claim.open(key, position, shape, length, stamp);
            claimOpen = 1;
            return claim;
        } catch (Throwable t) {
            publisher.abort(ring, position, shape);
            throw t;
        }
    }

    /** Makes all the claims now, so that no later one allocates. */
    private void fill(@Nullable PoolClaim[] own) {
        for (int shard = 0; shard < own.length; shard++) {
            if (own[shard] == null) {
                own[shard] = new PoolClaim(
                        this,
                        publishers[shard],
                        publishers[shard].shard().rings().current());
            }
        }
    }

    /** Whether the caller is an abandoned call, and another has taken this producer over. */
    private boolean hasLostIt(Actor caller) {
        return caller.isAbandoned() && owner != Actor.NOBODY && !owner.isCurrent();
    }

    @Override
    public synchronized void close() {
        if (closed || hasLostIt(Actor.current())) {
            return;
        }
        Stacks.requireHeadroom();
        if (owner.isCurrent() || !owner.isAbandoned()) {
            // Out of the registry first, so that nobody else aborts the claim for a dead thread at the same time.
            registry.remove(lease);
            for (PoolClaim claim : claims) {
                if (claim != null) {
                    claim.close();
                }
            }
            Arrays.fill(claims, null);
        }
        closed = true;
        owner = Actor.NOBODY;
        lease = null;
        for (ShardPublisher publisher : publishers) {
            publisher.shard().giveUpProducer();
        }
    }
}
