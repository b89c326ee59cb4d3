package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.internal.ring.Padded;
import io.awp.internal.ring.RingClaim;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens claims on a pool's shards. */
public final class PoolProducer extends Padded implements Producer {
    private final KeyTable keys;
    private final ClaimRegistry registry;

    /** One for each shard, of which at most one is open. */
    private final PoolClaim[] claims;

    /** The thread that claimed last, under which this producer is registered. */
    private @Nullable Thread thread;

    private boolean closed;

    /** 1 while a claim is open. A long, because the JVM would put a narrower field after the padding. */
    private long open;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    public PoolProducer(KeyTable keys, Inlet[] inlets, ClaimRegistry registry) {
        this.keys = keys;
        this.registry = registry;
        this.claims = new PoolClaim[inlets.length];
        Arrays.setAll(claims, shard -> new PoolClaim(this, inlets[shard]));
    }

    @Override
    public Claim claim(Key key, int length) {
        return Objects.requireNonNull(open(key, length, Inlet.FOREVER));
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length) {
        return open(key, length, 0);
    }

    @Override
    public @Nullable Claim tryClaim(Key key, int length, Duration timeout) {
        return open(key, length, TimeUnit.NANOSECONDS.convert(timeout));
    }

    private @Nullable Claim open(Key anyKey, int length, long timeoutNanos) {
        if (hasOpenClaim()) {
            throw RingClaim.stillOpen();
        }
        if (thread != Thread.currentThread()) {
            moveToCurrentThread();
        }
        InternedKey key = keys.own(anyKey);
        PoolClaim claim = claims[key.shard()];
        if (!claim.open(key, length, timeoutNanos)) {
            return null;
        }
        open = 1;
        return claim;
    }

    void claimEnded() {
        open = 0;
    }

    boolean hasOpenClaim() {
        return open != 0;
    }

    PoolClaim claimOn(int shard) {
        return claims[shard];
    }

    private void moveToCurrentThread() {
        if (closed) {
            throw new IllegalStateException("this producer is closed; get another from newProducer()");
        }
        unregister();
        thread = Thread.currentThread();
        registry.add(thread, this);
    }

    private void unregister() {
        if (thread != null) {
            registry.remove(thread, this);
            thread = null;
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        // Out of the registry first, so that nobody else aborts the claim for a dead thread at the same time.
        unregister();
        for (PoolClaim claim : claims) {
            claim.close();
            claim.inlet().giveUp();
        }
    }
}
