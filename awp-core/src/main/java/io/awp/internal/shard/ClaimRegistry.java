package io.awp.internal.shard;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows which thread each of a pool's claims belongs to, at no cost to the claims themselves. It is per pool, not a
 * thread-local, so that a long-lived thread does not retain a closed pool's rings.
 */
public final class ClaimRegistry {
    private static final int MIN_SWEEP_SIZE = 64;

    private final ConcurrentHashMap<Thread, PoolClaim[]> byThread = new ConcurrentHashMap<>();
    private int sweepAtSize = MIN_SWEEP_SIZE;

    /** A claim that was open. It is exact if its owner is dead, and otherwise good enough for a report. */
    public record OpenClaim(Thread owner, long position, int keyId, int shard) {}

    synchronized void add(Thread thread, PoolClaim claim) {
        PoolClaim[] old = byThread.getOrDefault(thread, new PoolClaim[0]);
        PoolClaim[] claims = Arrays.copyOf(old, old.length + 1);
        claims[old.length] = claim;
        byThread.put(thread, claims);
        if (byThread.size() >= sweepAtSize) {
            byThread.entrySet()
                    .removeIf(entry -> !entry.getKey().isAlive()
                            && Arrays.stream(entry.getValue()).noneMatch(PoolClaim::isOpen));
            sweepAtSize = Math.max(MIN_SWEEP_SIZE, 2 * byThread.size());
        }
    }

    synchronized void remove(Thread thread, PoolClaim claim) {
        byThread.computeIfPresent(thread, (owner, claims) -> {
            PoolClaim[] rest =
                    Arrays.stream(claims).filter(other -> other != claim).toArray(PoolClaim[]::new);
            return rest.length == 0 ? null : rest;
        });
    }

    /** Whether the calling thread has a claim open on a shard. */
    boolean hasOpenClaim(Thread caller, Shard shard) {
        PoolClaim[] claims = byThread.get(caller);
        if (claims != null) {
            for (PoolClaim claim : claims) {
                if (claim.isOpenOn(shard)) {
                    return true;
                }
            }
        }
        return false;
    }

    public synchronized List<OpenClaim> openOn(Shard shard) {
        List<OpenClaim> open = new ArrayList<>();
        byThread.forEach((owner, claims) -> {
            for (PoolClaim claim : claims) {
                if (claim.isOpenOn(shard)) {
                    open.add(new OpenClaim(owner, claim.position(), claim.keyId, shard.index()));
                }
            }
        });
        return open;
    }

    /**
     * Aborts a claim if it is still open and its owner is dead, which makes all the owner's writes visible. A thread that
     * takes the producer over first removes the claim here, so it cannot be using it meanwhile.
     */
    public synchronized boolean abortOrphan(OpenClaim orphan) {
        PoolClaim[] claims = byThread.get(orphan.owner());
        if (claims != null && !orphan.owner().isAlive()) {
            for (PoolClaim claim : claims) {
                if (claim.isOpen() && claim.shard == orphan.shard() && claim.position() == orphan.position()) {
                    claim.abort();
                    return true;
                }
            }
        }
        return false;
    }
}
