package io.awp.internal.shard;

import io.awp.Batch;
import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link Producer}. It belongs to the {@link Actor} that used it last, through a {@link Lease}. */
public final class PoolProducer implements Producer {
    private final KeyTable keys;
    private final Object ordinaryKeys;
    private final Shard[] shards;
    private final ClaimRegistry registry;

    // These change under this producer's monitor.
    private volatile Lease lease;
    private boolean closed;

    /** The leases of isolated calls, which go on beside the producer's owner. */
    private final List<Lease> isolated = new ArrayList<>();

    public PoolProducer(KeyTable keys, Shard[] shards) {
        this.keys = keys;
        this.ordinaryKeys = keys.ordinaryToken();
        this.shards = shards;
        this.registry = shards[0].claims();
        this.lease = new Lease(keys, shards);
    }

    @Override
    public Claim claim(Key key, int length) {
        return Objects.requireNonNull(open(key, length, Publication.FOREVER));
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length) {
        return open(key, length, 0);
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length, Duration timeout) {
        return open(key, length, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public Claim claimUnit(Key key, int frames, int length) {
        return Objects.requireNonNull(openSlowly(key, true, frames, length, Publication.FOREVER));
    }

    @Override
    public @Nullable Claim tryClaimUnit(Key key, int frames, int length) {
        return openSlowly(key, true, frames, length, 0);
    }

    @Override
    public Batch batch() {
        Lease own = requireIdleLease();
        PoolBatch batch = own.batch();
        own.setBusy(true);
        return batch.open();
    }

    private @Nullable RingClaim open(Key anyKey, int length, long timeoutNanos) {
        if (anyKey instanceof InternedKey key && key.hasToken(ordinaryKeys)) {
            Lease own = lease;
            int shard = key.shard();
            PoolClaim claim = own.idleClaim(shard);
            try {
                if (claim != null && claim.tryOpen(key, length)) {
                    own.setBusy(true);
                    return claim;
                }
            } catch (StackOverflowError e) {
                shards[shard].fault = e;
                throw e;
            }
        }
        return openSlowly(anyKey, false, 1, length, timeoutNanos);
    }

    /** Makes the caller the owner if it is not, waits for room, and follows a change of ring. */
    private @Nullable RingClaim openSlowly(Key anyKey, boolean unit, int frames, int length, long timeoutNanos) {
        InternedKey key = keys.own(anyKey);
        Shard shard = shards[key.shard()];
        Lease own = requireIdleLease();
        if (key.isConflated()) {
            if (unit) {
                throw new IllegalArgumentException("key " + key + " is conflated, so its frames cannot form a unit");
            }
            shard.bypass().requireAdmitted(key, length);
            BypassClaim claim = own.bypassClaim();
            claim.open(key, length);
            own.setBusy(true);
            return claim;
        }
        Publication publication = shard.publication();
        int shape = unit ? UnitClaim.shapeOf(publication, frames, length) : publication.shape(length);
        try {
            long position = publication.open(key, shape, 0, timeoutNanos);
            if (position < 0) {
                return null;
            }
            PoolClaim claim = own.claimOn(publication.ringAt(position), unit);
            if (claim instanceof UnitClaim several) {
                several.beginUnit(position, shape, length);
            } else {
                claim.begin(position, shape, length);
            }
            own.setBusy(true);
            return claim;
        } catch (StackOverflowError | OutOfMemoryError e) {
            shard.fault = e;
            throw e;
        }
    }

    /** Returns the caller's lease, and throws if a claim or a batch is open on it. */
    private Lease requireIdleLease() {
        Lease own = lease;
        if (!own.owner().isCurrent()) {
            own = takeOver();
        }
        requireIdle(own);
        return own;
    }

    private static void requireIdle(Lease lease) {
        if (lease.isBusy()) {
            throw lease.isBatching()
                    ? new IllegalStateException("a batch is still open; write through it, or close it first")
                    : RingClaim.stillOpen();
        }
    }

    private synchronized Lease takeOver() {
        if (closed) {
            throw new IllegalStateException("this producer is closed; get another from newProducer()");
        }
        Actor caller = Actor.current();
        Actor last = lease.owner();
        isolated.removeIf(kept -> kept.owner().hasEnded());
        if (caller.isIsolated()) {
            return leaseOfIsolated(caller);
        }
        if (hasLostIt(caller)) {
            throw new IllegalStateException(
                    "this call was abandoned, and its producer now belongs to " + last.describe());
        }
        // What a replaced worker has left open stays in the registry, where the supervisor deals with it.
        boolean inherits = caller.succeeds(last) || last.isAbandoned() || last.isIsolated();
        Lease own = inherits ? new Lease(keys, shards) : lease;
        requireIdle(own);
        registry.assign(own, caller);
        if (last.isIsolated()) {
            isolated.add(lease);
        } else if (inherits) {
            lease.supersede();
        }
        lease = own;
        // All claims for single frames are made now, so that no later one allocates.
        for (Shard shard : shards) {
            own.claimOn(shard.rings().current(), false);
        }
        return own;
    }

    private Lease leaseOfIsolated(Actor caller) {
        for (Lease kept : isolated) {
            if (kept.owner() == caller) {
                return kept;
            }
        }
        Lease own = new Lease(keys, shards);
        registry.assign(own, caller);
        isolated.add(own);
        return own;
    }

    /** Whether the caller is an abandoned call, and another has taken this producer over. */
    private boolean hasLostIt(Actor caller) {
        return caller.isAbandoned()
                && lease.owner() != Actor.NOBODY
                && !lease.owner().isCurrent();
    }

    @Override
    public void close() {
        Lease last;
        synchronized (this) {
            if (closed || hasLostIt(Actor.current())) {
                return;
            }
            last = lease;
            lease = new Lease(keys, shards);
            closed = true;
        }
        try {
            if (last.owner().isCurrent()
                    || !(last.owner().isAbandoned() || last.owner().isIsolated())) {
                // It leaves the registry first, so that nobody else aborts the claim for a dead thread at the same
                // time.
                registry.remove(last);
                last.close();
            }
        } finally {
            for (Shard shard : shards) {
                shard.giveUpProducer();
            }
        }
    }
}
