package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens claims on a pool's shards. */
public final class PoolProducer implements Producer {
    private final KeyTable keys;
    private final Inlet[] inlets;
    private final ClaimRegistry registry;
    private final PoolClaim claim;

    /** The thread that claimed last, under which the claim is registered. */
    private @Nullable Thread thread;

    private boolean closed;

    public PoolProducer(KeyTable keys, Inlet[] inlets, ClaimRegistry registry) {
        this.keys = keys;
        this.inlets = inlets;
        this.registry = registry;
        this.claim = new PoolClaim(inlets);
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
        PoolClaim claim = this.claim;
        claim.requireEnded();
        if (thread != Thread.currentThread()) {
            moveToCurrentThread();
        }
        InternedKey key = keys.own(anyKey);
        Inlet inlet = inlets[key.shard()];
        int shape = inlet.shape(length);
        long position = inlet.reserve(key, shape, timeoutNanos);
        if (position < 0) {
            return null;
        }
        Ring ring = inlet.ringAt(position);
        claim.shard = key.shard();
        claim.keyId = key.id();
        claim.begin(ring, position, shape, length);
        return claim;
    }

    private void moveToCurrentThread() {
        if (closed) {
            throw new IllegalStateException("this producer is closed; get another from newProducer()");
        }
        unregister();
        thread = Thread.currentThread();
        registry.add(thread, claim);
    }

    private void unregister() {
        if (thread != null) {
            registry.remove(thread, claim);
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
        claim.close();
        for (Inlet inlet : inlets) {
            inlet.giveUp();
        }
    }
}
