package io.awp.internal.shard;

import io.awp.internal.concurrent.Actor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Knows who owns each producer's claims, at no cost to the claims themselves. It is per pool, not a thread-local, so that a
 * long-lived thread does not retain a closed pool's rings.
 */
public final class ClaimRegistry {
    private static final int MIN_SWEEP_SIZE = 64;

    /** By {@link Actor#identity}. The lists are guarded by this registry's monitor. */
    private final Map<Object, List<Lease>> leases = new ConcurrentHashMap<>();

    private int sweepAtSize = MIN_SWEEP_SIZE;

    /** A claim that was open. It is exact if its owner has ended, and otherwise good enough for a report. */
    public record OpenClaim(Actor owner, int shard, ShardRing ring, long position, int keyId) {}

    /** Gives a lease a new owner. */
    synchronized void assign(Lease lease, Actor owner) {
        remove(lease);
        if (leases.size() >= sweepAtSize) {
            sweep();
        }
        leases.computeIfAbsent(owner.identity(), identity -> new ArrayList<>()).add(lease);
        lease.setOwner(owner);
    }

    synchronized void remove(Lease lease) {
        leases.computeIfPresent(lease.owner().identity(), (identity, own) -> {
            int index = own.lastIndexOf(lease);
            if (index >= 0) {
                own.remove(index);
            }
            return own.isEmpty() ? null : own;
        });
    }

    /** Forgets the owners that have ended, and lets go of their rings. */
    private void sweep() {
        for (List<Lease> own : leases.values()) {
            Predicate<Lease> over = lease -> lease.owner().hasEnded() && !lease.holdsUpARing();
            own.stream().filter(over).forEach(Lease::forgetRings);
            own.removeIf(over);
        }
        leases.values().removeIf(List::isEmpty);
        sweepAtSize = Math.max(MIN_SWEEP_SIZE, 2 * leases.size());
    }

    private List<Lease> all() {
        return leases.values().stream().flatMap(List::stream).toList();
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
                long position = claim.start();
                open.add(new OpenClaim(
                        lease.owner(),
                        shard,
                        claim.ring,
                        position,
                        claim.ring.region().keyId(position)));
            }
        }
        return open;
    }

    /**
     * Aborts a claim if it is still open and its owner has ended, which makes all the owner's writes visible. Whoever takes
     * the producer over must come through this lock first, so it cannot be using the claim meanwhile.
     */
    public synchronized boolean abortOrphan(OpenClaim orphan) {
        if (orphan.owner().hasEnded()) {
            for (Lease lease : leases.getOrDefault(orphan.owner().identity(), List.of())) {
                PoolClaim claim = lease.openOn(orphan.shard());
                if (claim != null && claim.start() == orphan.position()) {
                    claim.abort();
                    return true;
                }
            }
        }
        return false;
    }

    /** Drops the claims on a shard's spent rings, so that a producer which writes elsewhere does not retain them. */
    synchronized void forgetSpentRings(int shard) {
        sweep();
        all().forEach(lease -> lease.forgetSpentRings(shard));
    }
}
