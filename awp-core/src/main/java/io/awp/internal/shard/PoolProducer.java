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
    private final Object ordinaryKeys;
    private final ShardPublisher[] publishers;
    private final ClaimRegistry registry;
    private volatile Actor owner = Actor.NOBODY;

    /** The owner's claims by shard, and then its claims for units. The registry clears one whose ring is spent. */
    private volatile @Nullable PoolClaim[] claims;

    private volatile @Nullable ConflatedClaim conflatedClaim;

    // Guarded by this producer's monitor.
    private ClaimRegistry.@Nullable Lease lease;
    private boolean closed;

    public PoolProducer(KeyTable keys, ShardPublisher[] publishers, ClaimRegistry registry) {
        this.keys = keys;
        this.ordinaryKeys = keys.ordinaryToken();
        this.publishers = publishers;
        this.registry = registry;
        this.claims = new PoolClaim[2 * publishers.length];
    }

    @Override
    public Claim claim(Key key, int length) {
        return Objects.requireNonNull(open(key, length, ShardPublisher.FOREVER, 0));
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length) {
        return open(key, length, 0, 0);
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length, Duration timeout) {
        return open(key, length, TimeUnit.NANOSECONDS.convert(timeout), 0);
    }

    @Override
    public Claim claimUnit(Key key, int frames, int length) {
        return Objects.requireNonNull(openUnit(key, frames, length, ShardPublisher.FOREVER));
    }

    @Override
    public @Nullable Claim tryClaimUnit(Key key, int frames, int length) {
        return openUnit(key, frames, length, 0);
    }

    private @Nullable Claim openUnit(Key anyKey, int frames, int length, long timeoutNanos) {
        InternedKey key = keys.own(anyKey);
        if (key.isConflated()) {
            throw new IllegalArgumentException("key " + key + " is conflated, so its frames cannot form a unit");
        }
        int reserved = UnitClaim.reservedLength(publishers[key.shard()], frames, length);
        UnitClaim unit = (UnitClaim) open(key, reserved, timeoutNanos, publishers.length);
        if (unit != null) {
            unit.split(key.id(), length);
        }
        return unit;
    }

    /**
     * The claim is the one at the key's shard plus {@code firstClaim}.
     *
     * <p>HotSpot does not inline a method whose compiled code is over 2,500 bytes, and each test here adds a stub to
     * that. So tests are merged, and all that fail share one call.
     */
    private @Nullable RingClaim open(Key anyKey, int length, long timeoutNanos, int firstClaim) {
        if (anyKey instanceof InternedKey key && key.hasToken(ordinaryKeys)) {
            // Before the owner is read: a new owner changes that first, so these are not the new owner's claims.
            PoolClaim claim = claims[firstClaim + key.shard()];
            if (claim != null && owner.isCurrent() && claim.tryOpen(key, length, (int) claimOpen)) {
                claimOpen = 1;
                return claim;
            }
        }
        return openSlowly(anyKey, length, timeoutNanos, firstClaim);
    }

    /**
     * Makes the caller the owner if it is not, waits for room, and follows a change of ring. It is one long method on purpose:
     * see {@link Backpressure#reserve}.
     */
    private @Nullable RingClaim openSlowly(Key anyKey, int length, long timeoutNanos, int firstClaim) {
        InternedKey key = keys.own(anyKey);
        @Nullable PoolClaim[] own = claims;
        ConflatedClaim aside = conflatedClaim;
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
                aside = inherits ? null : conflatedClaim;
                if ((!inherits && ClaimRegistry.hasOpenClaim(claims)) || (aside != null && aside.isOpen())) {
                    throw RingClaim.stillOpen();
                }
                own = inherits ? new PoolClaim[2 * publishers.length] : claims;
                if (!owner.isCurrent()) {
                    ConflationQueue conflation = publishers[0].shard().conflation();
                    aside = aside == null && conflation != null
                            ? new ConflatedClaim(this, conflation.maxPayload())
                            : aside;
                    lease = registry.transfer(inherits ? null : lease, caller, own);
                    owner = caller;
                    claims = own;
                    conflatedClaim = aside;
                    fill(own);
                }
                claimOpen = 0;
            }
        }
        ShardPublisher publisher = publishers[key.shard()];
        if (key.isConflated()) {
            Objects.requireNonNull(aside)
                    .open(Objects.requireNonNull(publisher.shard().conflation()), key, length);
            claimOpen = 1;
            return aside;
        }
        int shape = publisher.shape(length);
        long stamp = ShardPublisher.stamp(shape);
        long position = publisher.reserveSlowly(key, shape, timeoutNanos);
        if (position < 0) {
            return null;
        }
        ShardRing ring = publisher.ringAt(position);
        try {
            PoolClaim claim = own[firstClaim + key.shard()];
            if (claim == null || claim.ring != ring) {
                claim = firstClaim == 0 ? new PoolClaim(this, publisher, ring) : new UnitClaim(this, publisher, ring);
                own[firstClaim + key.shard()] = claim;
            }
            claim.open(key, position, shape, length, stamp);
            claimOpen = 1;
            return claim;
        } catch (Throwable t) {
            publisher.abort(ring, position, shape);
            throw t;
        }
    }

    /** Makes all the claims for single frames now, so that no later one allocates. */
    private void fill(@Nullable PoolClaim[] own) {
        for (int shard = 0; shard < publishers.length; shard++) {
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

    /** Whether an open claim belongs to a call that has been given up on. */
    boolean hasAbandoned(ConflatedClaim claim) {
        return owner.isAbandoned() || conflatedClaim != claim;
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
            ConflatedClaim aside = conflatedClaim;
            if (aside != null) {
                aside.close();
            }
        }
        closed = true;
        owner = Actor.NOBODY;
        lease = null;
        for (ShardPublisher publisher : publishers) {
            publisher.shard().giveUpProducer();
        }
    }
}
