package io.awp.internal.shard;

import io.awp.Key;
import io.awp.RetiredKeyException;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Region;
import io.awp.internal.routing.InternedKey;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A shard's tasks that overtake its ring. They are rare, so a lock will do.
 *
 * <p>Whoever adds one sets {@link ShardFlags#URGENT}, and then checks that the shard is open and the key is live. A worker
 * finds the shard drained, or a key's retirement due, and then checks that flag. So it passes neither with a task left. The
 * change of flags also ends its run of frames.
 */
public final class UrgentTasks {
    public static final int CAPACITY = 1024;
    private static final long WORD = Header.word(Header.CELL, Header.TASK, 0);

    private final Shard shard;

    // Made with the first executor, and guarded by this object's monitor.
    private @Nullable Runnable[] tasks = {};
    private @Nullable Key[] keys = {};
    private long taken;
    private boolean firstIsShown;
    private volatile long submitted;

    UrgentTasks(Shard shard) {
        this.shard = shard;
    }

    synchronized void prepare() {
        if (keys.length == 0) {
            tasks = new Runnable[CAPACITY + 1];
            keys = new Key[CAPACITY + 1];
        }
    }

    void add(InternedKey key, Runnable task) {
        do {
            shard.requireOpen();
        } while (!tryAdd(key, task));
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // It is written under the lock.
    private synchronized boolean tryAdd(InternedKey key, Runnable task) {
        shard.flags().set(ShardFlags.URGENT);
        try {
            if (shard.flags().has(ShardFlags.REFUSING)) {
                return false;
            }
            if (key.isRetired()) {
                throw new RetiredKeyException(key);
            }
            if (submitted - taken - (firstIsShown ? 1 : 0) == CAPACITY) {
                throw new IllegalStateException(
                        shard + " already has its limit of " + CAPACITY + " urgent tasks waiting");
            }
            tasks[(int) (submitted % keys.length)] = task;
            keys[(int) (submitted % keys.length)] = key;
            submitted++;
            return true;
        } finally {
            clearIfEmpty();
            shard.wakeWorkers();
        }
    }

    /** Opens a view of {@link Region#EMPTY} on the first task. Returns false if there is none. */
    public synchronized boolean showFirst(FrameView target) {
        boolean any = taken < submitted;
        if (any) {
            show(taken, target);
            firstIsShown = true;
        }
        return any;
    }

    /** Drops the first task. Until then the flag stays set, so nothing overtakes a task that has failed its shard. */
    public synchronized void removeFirst() {
        tasks[(int) (taken % keys.length)] = null;
        keys[(int) (taken % keys.length)] = null;
        taken++;
        firstIsShown = false;
        clearIfEmpty();
    }

    private FrameView show(long number, FrameView target) {
        int at = (int) (number % keys.length);
        target.open(0, WORD, number, Objects.requireNonNull(keys[at]), tasks[at]);
        return target;
    }

    private void clearIfEmpty() {
        if (taken == submitted) {
            shard.flags().clear(ShardFlags.URGENT);
        }
    }

    /** Adds the tasks that a closed shard's worker has left to a list. */
    public synchronized void listLeftOver(List<FrameView> left) {
        for (long number = taken; number < submitted; number++) {
            left.add(show(number, new FrameView(Region.EMPTY, null)));
        }
    }

    public long submitted() {
        return submitted;
    }
}
