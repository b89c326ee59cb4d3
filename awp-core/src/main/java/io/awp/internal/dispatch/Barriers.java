package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Positions that each of a shard's workers must pass between frames: for a key's retirement, and for those who wait until
 * all is handled. They take no ring space, so adding one never blocks.
 *
 * <p>Whoever adds one sets {@link ShardFlags#BARRIERS} and then checks that the shard is open; a worker finds the shard
 * drained and then checks that flag. So no worker stops short of a barrier.
 */
public final class Barriers {
    /** One barrier, in a list that all the shard's workers walk. It is made before anything changes. */
    private static final class Barrier {
        /** A key whose retirement hook each worker calls as it passes. */
        private final @Nullable Key retired;

        /** Library code, run by the last worker to pass. */
        private final Runnable then;

        private long position;
        private int waitingFor;
        private @Nullable Barrier next;

        private Barrier(@Nullable Key retired, Runnable then) {
            this.retired = retired;
            this.then = then;
        }
    }

    private final Shard shard;
    private final KeyTable keys;
    private final List<Cursor> workers = new ArrayList<>();
    private final Object lock = new Object();

    // Guarded by the lock.
    private @Nullable Barrier last;
    private int open;
    private ObjLongConsumer<InternedKey> onRetirement = (key, position) -> {};
    private @Nullable CountDownLatch lastMark;
    private long lastMarkAt;
    private long urgentAtLastMark;

    Barriers(Shard shard, KeyTable keys) {
        this.shard = shard;
        this.keys = keys;
    }

    /** Retires a key behind its frames. Returns false if it was retired already. */
    public boolean retire(InternedKey key) {
        Barrier hooks = new Barrier(key, () -> keys.free(key));
        // One worker may pass the horizon while another still handles a frame of the key.
        Barrier first = workers.size() == 1 ? hooks : new Barrier(null, () -> add(hooks, hooks.position));
        return keys.retire(key, flagKey -> {
            synchronized (lock) {
                shard.flags().set(ShardFlags.BARRIERS);
                try {
                    shard.requireOpen();
                    flagKey.run();
                    shard.countRetirement();
                    // The next mark must come behind this barrier.
                    lastMark = null;
                    hooks.position = shard.rings().horizon();
                    onRetirement.accept(key, hooks.position);
                    add(first, hooks.position);
                } finally {
                    announce();
                }
            }
        });
    }

    /** Names, before the first retirement, who is shown each with its position before any worker can come to it. */
    public void onRetirement(ObjLongConsumer<InternedKey> observer) {
        synchronized (lock) {
            onRetirement = observer;
        }
    }

    /** Queues a retirement that an earlier process has accepted, before the shard's one worker runs. */
    public void inheritRetirement(InternedKey key, long position) {
        synchronized (lock) {
            keys.retireCopy(key);
            shard.flags().set(ShardFlags.BARRIERS);
            add(
                    new Barrier(key, () -> keys.free(key)),
                    Math.min(position, shard.rings().horizon()));
        }
    }

    /** Returns a latch that opens once all that is reserved now has been handled, or null if the shard has stopped. */
    public @Nullable CountDownLatch mark() {
        return mark(false);
    }

    /** The same. If it is {@code fresh}, each worker must also come round once more, and so end the hook that it is in. */
    public @Nullable CountDownLatch mark(boolean fresh) {
        CountDownLatch passed = new CountDownLatch(1);
        Barrier barrier = new Barrier(null, passed::countDown);
        synchronized (lock) {
            shard.flags().set(ShardFlags.BARRIERS);
            try {
                if (shard.flags().has(ShardFlags.CLOSED | ShardFlags.STOPPED)) {
                    return null;
                }
                long horizon = shard.rings().horizon();
                long urgent = shard.urgentTasks().submitted();
                // Callers that keep timing out on a stuck shard must not pile barriers up.
                if (fresh || lastMark == null || lastMarkAt != horizon || urgentAtLastMark != urgent) {
                    lastMark = passed;
                    lastMarkAt = horizon;
                    urgentAtLastMark = urgent;
                    add(barrier, horizon);
                }
                return lastMark;
            } finally {
                announce();
            }
        }
    }

    private void add(Barrier barrier, long position) {
        barrier.position = position;
        barrier.waitingFor = workers.size();
        if (last != null) {
            last.next = barrier;
        }
        last = barrier;
        open++;
        for (int i = 0; i < workers.size(); i++) {
            if (workers.get(i).nextBarrier == null) {
                workers.get(i).nextBarrier = barrier;
            }
        }
    }

    private void announce() {
        if (open == 0) {
            last = null;
            shard.flags().clear(ShardFlags.BARRIERS);
        }
        shard.flags().announce();
        shard.wakeWorkers();
    }

    /** Adds a worker, before any runs. */
    Cursor newCursor() {
        Cursor cursor = new Cursor();
        workers.add(cursor);
        return cursor;
    }

    /** One worker's place in the list. */
    final class Cursor {
        /** The first barrier that it has yet to pass. */
        private volatile @Nullable Barrier nextBarrier;

        /** A barrier whose hook is being called. */
        private @Nullable Barrier passing;

        long nextPosition() {
            Barrier next = nextBarrier;
            return next == null ? Long.MAX_VALUE : next.position;
        }

        /** The key that the next barrier retires, if any. */
        @Nullable
        Key nextRetired() {
            return Objects.requireNonNull(nextBarrier).retired;
        }

        void beginPassing() {
            synchronized (lock) {
                passing = Objects.requireNonNull(nextBarrier);
                nextBarrier = passing.next;
            }
        }

        /** Counts the worker as past the barrier that it has begun to pass, if any. */
        void finishPassing() {
            Barrier barrier = passing;
            if (barrier != null) {
                synchronized (lock) {
                    passing = null;
                    if (--barrier.waitingFor == 0) {
                        barrier.then.run();
                        open--;
                        announce();
                    }
                }
            }
        }
    }
}
