package io.awp.internal.pool;

import io.awp.Claim;
import io.awp.Key;
import io.awp.KeyExecutor;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.ThreadlessPool;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes a scratch pool through what ordinary traffic seldom meets. The compiler leaves out a branch that it has never seen
 * taken, and the first frame to take it later would send the whole method back to the interpreter.
 *
 * <p>It sends the handlers no frame of its own: it fills a ring with aborted claims, behind one that it keeps open.
 */
final class RarePaths {

    private static final Duration PATIENCE = Duration.ofMillis(100);

    /** Long enough for a parking thread to go to sleep. */
    private static final Duration LULL = Duration.ofNanos(200_000);

    private final Pool pool;
    private final PoolFactory factory;
    private int rounds;

    RarePaths(Pool pool, PoolFactory factory) {
        this.pool = pool;
        this.factory = factory;
    }

    void drive() {
        if (!pool.awaitHandled(PATIENCE)) {
            return;
        }
        Key key = pool.keyForShard(rounds++ % pool.shardCount());
        try (Producer holder = pool.newProducer();
                Producer filler = pool.newProducer()) {
            fillRing(key, holder, filler);
        } catch (IllegalStateException | RejectedException e) {
            // A thread of the traffic owns this single-producer shard, or a handler's failure has stopped it.
        }
        var unused = pool.awaitHandled(PATIENCE);
        // The real pool's start, and this one's shutdown, run through the same compiled code.
        factory.createBare().halt(Duration.ofSeconds(1));
        LockSupport.parkNanos(LULL.toNanos());
    }

    private void fillRing(Key key, Producer holder, Producer filler) {
        KeyExecutor executor = pool.hasExecutors() ? pool.executor(key) : null;
        try (Claim hold = holder.tryClaim(key, 0)) {
            if (hold == null) {
                return;
            }
            for (int length = pool.maxPayloadBytes(); length > 0; length /= 8) {
                for (Claim claim = filler.tryClaim(key, length); claim != null; claim = filler.tryClaim(key, length)) {
                    claim.abort();
                }
            }
            // A task takes the same way in as a copied frame.
            var unused = executor != null && executor.tryExecute(RarePaths::doNothing);
            pool.onRoom(key, 0, RarePaths::doNothing);
        }
        if (pool instanceof ThreadlessPool threadless) {
            threadless.drain();
        }
        // The worker has yet to make room, so these are likely to wait for it.
        if (executor != null && rounds % 2 == 0) {
            executor.execute(RarePaths::doNothing);
        } else {
            filler.claim(key, 0).abort();
        }
    }

    private static void doNothing() {}
}
