package io.awp.internal.shard;

import io.awp.internal.concurrent.Actor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows who owns each producer's claims, at no cost to the claims themselves. It is per pool, not a thread-local, so that
 * a long-lived thread does not retain a closed pool's rings.
 */
public final class ClaimRegistry {
    private static final int MIN_SWEEP_SIZE = 64;

    /** By {@link Actor#identity}. The lists are guarded by this registry's monitor. */
    private final Map<Object, List<Lease>> leases = new ConcurrentHashMap<>();

    private int sweepAtSize = MIN_SWEEP_SIZE;

    /** One owner's hold on one producer's claims. */
    static final class Lease {
        private final Actor owner;
        private final @Nullable PoolClaim[] claims;

        /** Its place in its owner's list, or -1. */
        private int index = -1;

        private Lease(Actor owner, @Nullable PoolClaim[] claims) {
            this.owner = owner;
            this.claims = claims;
        }

        /** A producer has a claim for one frame and one for a unit on each shard, and at most one is open. */
        private @Nullable PoolClaim openOn(int shard) {
            for (int i = shard; i < claims.length; i += claims.length / 2) {
                PoolClaim claim = claims[i];
                if (claim != null && claim.isOpen()) {
                    return claim;
                }
            }
            return null;
        }
    }

    /** A claim that was open. It is exact if its owner has ended, and otherwise good enough for a report. */
    public record OpenClaim(Actor owner, int shard, ShardRing ring, long position, int keyId) {}

    /** Registers claims under a new owner, and ends the old lease, if any. */
    synchronized Lease transfer(@Nullable Lease old, Actor owner, @Nullable PoolClaim[] claims) {
        if (leases.size() >= sweepAtSize) {
            sweep();
        }
        Lease lease = new Lease(owner, claims);
        List<Lease> own = leases.computeIfAbsent(owner.identity(), identity -> new ArrayList<>());
        own.add(lease);
        lease.index = own.size() - 1;
        remove(old);
        return lease;
    }

    synchronized void remove(@Nullable Lease lease) {
        List<Lease> own = lease == null || lease.index < 0 ? null : leases.get(lease.owner.identity());
        if (lease != null && own != null) {
            Lease last = own.remove(own.size() - 1);
            if (last != lease) {
                own.set(lease.index, last);
                last.index = lease.index;
            }
            lease.index = -1;
            if (own.isEmpty()) {
                leases.remove(lease.owner.identity());
            }
        }
    }

    /** Forgets the owners that have ended, and lets go of their rings. */
    private void sweep() {
        for (Lease lease : all()) {
            if (lease.owner.hasEnded()
                    && Arrays.stream(lease.claims)
                            .noneMatch(claim -> claim != null && claim.isOpen() && !claim.ring.spent)) {
                remove(lease);
                Arrays.fill(lease.claims, null);
            }
        }
        sweepAtSize = Math.max(MIN_SWEEP_SIZE, 2 * leases.size());
    }

    private List<Lease> all() {
        return leases.values().stream().flatMap(List::stream).toList();
    }

    static boolean hasOpenClaim(@Nullable PoolClaim[] claims) {
        for (PoolClaim claim : claims) {
            if (claim != null && claim.isOpen()) {
                return true;
            }
        }
        return false;
    }

    /** It allocates nothing. */
    boolean callerHasOpenClaim(int shard) {
        List<Lease> own = leases.get(Actor.currentIdentity());
        if (own == null) {
            return false;
        }
        synchronized (this) {
            for (int i = 0; i < own.size(); i++) {
                if (own.get(i).openOn(shard) != null) {
                    return true;
                }
            }
            return false;
        }
    }

    public synchronized List<OpenClaim> openOn(int shard) {
        List<OpenClaim> open = new ArrayList<>();
        for (Lease lease : all()) {
            PoolClaim claim = lease.openOn(shard);
            if (claim != null) {
                long position = claim.position();
                open.add(new OpenClaim(lease.owner, shard, claim.ring, position, claim.ring.keyId(position)));
            }
        }
        return open;
    }

    /**
     * Aborts a claim if it is still open and its owner has ended, which makes all the owner's writes visible. Whoever takes
     * the producer over first ends the lease here, so it cannot be using the claim meanwhile.
     */
    public synchronized boolean abortOrphan(OpenClaim orphan) {
        if (orphan.owner().hasEnded()) {
            for (Lease lease : leases.getOrDefault(orphan.owner().identity(), List.of())) {
                PoolClaim claim = lease.openOn(orphan.shard());
                if (claim != null && claim.position() == orphan.position()) {
                    claim.abort();
                    return true;
                }
            }
        }
        return false;
    }

    /** Drops the claims on a shard's spent rings, so that a producer which writes elsewhere does not retain them. */
    synchronized void forgetSpentRings(int shard) {
        try {
            sweep();
            for (Lease lease : all()) {
                for (int i = shard; i < lease.claims.length; i += lease.claims.length / 2) {
                    PoolClaim claim = lease.claims[i];
                    if (claim != null && claim.ring.spent && !claim.isOpen()) {
                        lease.claims[i] = null;
                    }
                }
            }
        } catch (OutOfMemoryError e) {
            // They are dropped with the next spent ring.
        }
    }
}
