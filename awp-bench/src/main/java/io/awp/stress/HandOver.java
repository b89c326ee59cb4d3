package io.awp.stress;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.WorkerPool;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * One thread gives up its shards while the next is already trying to write to one. A single-producer shard must refuse the
 * newcomer until then, and take its frames afterwards.
 */
final class HandOver {
    private static final long LINGER_NANOS = 300_000;

    private enum Way {
        CLOSE,
        DIE,
        DIE_WITH_OPEN_CLAIM
    }

    private final Thread giver = Thread.currentThread();
    private final Producer oldProducer;
    private final Key owned;
    private final Way way;
    private final long lingerNanos;
    private final Violations violations;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final CountDownLatch taken = new CountDownLatch(1);
    private volatile boolean givingUp;

    /** The caller is the thread that gives, and it has written to this shard. */
    HandOver(WorkerPool pool, Producer oldProducer, int shard, SplittableRandom random, Violations violations) {
        this.oldProducer = oldProducer;
        this.owned = pool.keyForShard(shard);
        this.way = Way.values()[random.nextInt(Way.values().length)];
        this.lingerNanos = random.nextLong(LINGER_NANOS);
        this.violations = violations;
    }

    /** The last thing that the old thread does. */
    void give() {
        LockSupport.parkNanos(lingerNanos);
        if (way == Way.DIE_WITH_OPEN_CLAIM) {
            leaveClaimOpen();
        }
        givingUp = true;
        if (way == Way.CLOSE) {
            oldProducer.close();
            closed.countDown();
            // It stays alive, so that only the close can have freed the shard.
            if (!Waits.uninterruptibly(taken)) {
                violations.add("nobody took over shard " + owned.shard());
            }
        }
    }

    private void leaveClaimOpen() {
        try {
            Claim claim = oldProducer.tryClaim(owned, Message.MIN_LENGTH);
            if (claim != null) {
                claim.putLong(0, -1);
            }
        } catch (RejectedException e) {
            // The new thread will be refused too, and deals with it.
        }
    }

    /** The first thing that the new thread does. It returns once all the old thread's shards are free. */
    void take(Producer producer, boolean singleProducer) {
        while (singleProducer && isRefused(producer)) {
            LockSupport.parkNanos(LINGER_NANOS / 10);
        }
        if (!(way == Way.CLOSE ? Waits.uninterruptibly(closed) : Waits.uninterruptibly(giver))) {
            violations.add("a producer hangs while it gives up shard " + owned.shard());
        }
        taken.countDown();
    }

    /** Tries the shard with a claim that it aborts, and returns whether the shard still belongs to the old thread. */
    private boolean isRefused(Producer producer) {
        boolean free = closed.getCount() == 0 || !giver.isAlive();
        try (Claim claim = producer.tryClaim(owned, 0)) {
            if (claim != null && !givingUp) {
                violations.add("two threads wrote to single-producer shard " + owned.shard());
            }
            return false;
        } catch (RejectedException e) {
            return false;
        } catch (IllegalStateException e) {
            if (free) {
                violations.add("a shard was not handed over after " + way + ": " + e.getMessage());
            }
            return !free;
        }
    }
}
