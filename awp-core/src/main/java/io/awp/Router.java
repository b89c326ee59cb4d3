package io.awp;

import io.awp.internal.routing.Fnv1a;
import io.awp.internal.routing.Routers;

/**
 * Picks a new key's shard. It runs once per key, on the thread that creates the key. One pool makes one call at a
 * time, under a lock, so a router must be quick and must not call the pool.
 *
 * <p>The routers here give the same answers in every release and process. If you partition keys over processes, use a
 * different one there than in their pools, such as {@link #mixed()}: the same hash twice leaves shards empty.
 *
 * <p>Shards set aside for {@linkplain WorkerPool.Builder#broadcastFeeds broadcast feeds} are hidden from it: with
 * {@code b} of them, its answer {@code i} means shard {@code b + i}.
 */
@FunctionalInterface
public interface Router {

    /** Returns a number from 0 to {@code shards - 1}. */
    int route(String feed, String symbol, int shards);

    /** Returns the 64-bit FNV-1a of the feed's UTF-8, the byte {@code 0x1F} and the symbol's UTF-8. */
    static long hash(CharSequence feed, CharSequence symbol) {
        return Fnv1a.hash(feed, symbol);
    }

    /** Routes by the unsigned remainder of {@link #hash}, as the C library does. */
    static Router standard() {
        return Routers.STANDARD;
    }

    /** Routes by {@code hash("", symbol)}, so that all feeds of a symbol share a worker. */
    static Router bySymbol() {
        return Routers.BY_SYMBOL;
    }

    /** Mixes {@link #hash} first, for labels so regular that they crowd onto a few shards. */
    static Router mixed() {
        return Routers.MIXED;
    }

    /**
     * Gives each of these feeds its own range of shards, and spreads its symbols over that range by {@link #hash}. Of
     * {@code n} feeds, the one at index {@code i} has the shards from {@code i * shards / n} up to, but without,
     * {@code (i + 1) * shards / n}. A key of any other feed is refused with an {@link IllegalArgumentException}.
     *
     * <p>With a thread for each feed, every ring then has one producer, so {@link RingMode#SPSC} fits and feeds never
     * contend.
     */
    static Router perFeed(String... feeds) {
        return Routers.perFeed(feeds);
    }

    /**
     * Returns a router that puts one named key on the given shard, and all others where this one does. So it reserves
     * no shard, and can part feeds that {@link #bySymbol()} joins. If the pool lacks that shard, its start logs a
     * warning, and the key is refused.
     */
    default Router withPlacement(String feed, String symbol, int shard) {
        return Routers.place(this, feed, symbol, shard);
    }
}
