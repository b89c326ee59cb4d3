package io.awp.internal.shard;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows which thread each of a pool's producers belongs to, at no cost to the claims themselves. It is per pool, not a
 * thread-local, so that a long-lived thread does not retain a closed pool's rings.
 */
public final class ClaimRegistry {
    private static final int MIN_SWEEP_SIZE = 64;

    private final ConcurrentHashMap<Thread, PoolProducer[]> byThread = new ConcurrentHashMap<>();
    private int sweepAtSize = MIN_SWEEP_SIZE;

    /** A claim that was open. It is exact if its owner is dead, and otherwise good enough for a report. */
    public record OpenClaim(Thread owner, long position, int keyId, int shard) {}

    synchronized void add(Thread thread, PoolProducer producer) {
        PoolProducer[] old = byThread.getOrDefault(thread, new PoolProducer[0]);
        PoolProducer[] producers = Arrays.copyOf(old, old.length + 1);
        producers[old.length] = producer;
        byThread.put(thread, producers);
        if (byThread.size() >= sweepAtSize) {
            byThread.entrySet()
                    .removeIf(entry -> !entry.getKey().isAlive()
                            && Arrays.stream(entry.getValue()).noneMatch(PoolProducer::hasOpenClaim));
            sweepAtSize = Math.max(MIN_SWEEP_SIZE, 2 * byThread.size());
        }
    }

    synchronized void remove(Thread thread, PoolProducer producer) {
        byThread.computeIfPresent(thread, (owner, producers) -> {
            PoolProducer[] rest =
                    Arrays.stream(producers).filter(other -> other != producer).toArray(PoolProducer[]::new);
            return rest.length == 0 ? null : rest;
        });
    }

    /** Whether the calling thread has a claim open on a shard. */
    boolean hasOpenClaim(Thread caller, Shard shard) {
        PoolProducer[] producers = byThread.get(caller);
        if (producers != null) {
            for (PoolProducer producer : producers) {
                PoolClaim claim = producer.claimOn(shard.index());
                if (claim.isOpen()) {
                    return true;
                }
            }
        }
        return false;
    }

    public synchronized List<OpenClaim> openOn(Shard shard) {
        List<OpenClaim> open = new ArrayList<>();
        byThread.forEach((owner, producers) -> {
            for (PoolProducer producer : producers) {
                PoolClaim claim = producer.claimOn(shard.index());
                if (claim.isOpen()) {
                    open.add(new OpenClaim(owner, claim.position(), claim.keyId(), shard.index()));
                }
            }
        });
        return open;
    }

    /**
     * Aborts a claim if it is still open and its owner is dead, which makes all the owner's writes visible. A thread that
     * takes the producer over first removes it here, so it cannot be using it meanwhile.
     */
    public synchronized boolean abortOrphan(OpenClaim orphan) {
        PoolProducer[] producers = byThread.get(orphan.owner());
        if (producers != null && !orphan.owner().isAlive()) {
            for (PoolProducer producer : producers) {
                PoolClaim claim = producer.claimOn(orphan.shard());
                if (claim.isOpen() && claim.position() == orphan.position()) {
                    claim.abort();
                    return true;
                }
            }
        }
        return false;
    }
}
