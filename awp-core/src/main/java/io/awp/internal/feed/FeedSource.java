package io.awp.internal.feed;

import io.awp.internal.config.PoolConfig;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.Source;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives each feed its turn on the pool's first worker. It makes no call: the frames go to their shards as any producer's do.
 *
 * <p>No writer can wake the worker, so its thread sleeps only for a part of the time for which the feeds have been idle.
 */
final class FeedSource implements Source {
    private static final long LEAST_SLEEP_NANOS = 50_000;
    private static final long MOST_SLEEP_NANOS = 16_000_000;
    private static final int IDLE_PER_SLEEP = 16;

    private final Shard shard;

    /** What a threadless pool does in place of the directory's thread. */
    private final @Nullable Runnable chores;

    private volatile Feed[] feeds = {};
    private int next;
    private boolean active = true;
    private long idleSince;

    FeedSource(Shard shard, @Nullable Runnable chores) {
        this.shard = shard;
        this.chores = chores;
    }

    /** Any thread may call it. */
    void setFeeds(Feed[] open) {
        if (!Arrays.equals(feeds, open)) {
            feeds = open;
            shard.wakeWorkers();
        }
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        if (chores != null) {
            chores.run();
        }
        Feed[] open = feeds;
        int records = 0;
        for (int turns = open.length; turns > 0 && records < limit; turns--) {
            next = next + 1 < open.length ? next + 1 : 0;
            if (!open[next].isOver()) {
                records += open[next].poll(limit - records);
            }
        }
        active |= records > 0;
        return records;
    }

    /** A frame is not accepted until it is in its shard, so nobody waits for those in a file. */
    @Override
    public boolean hasWork() {
        return false;
    }

    @Override
    public long nanosUntilPoll(long now) {
        if (active) {
            active = false;
            idleSince = now;
        }
        return feeds.length == 0
                ? PoolConfig.NEVER
                : Math.max(LEAST_SLEEP_NANOS, Math.min(MOST_SLEEP_NANOS, (now - idleSince) / IDLE_PER_SLEEP));
    }

    @Override
    public void beforeStop(Invoker invoker) {
        for (Feed feed : feeds) {
            if (shard.flags().has(ShardFlags.CLOSED) && !feed.isOver()) {
                feed.leave();
            }
        }
    }
}
