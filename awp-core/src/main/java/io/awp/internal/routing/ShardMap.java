package io.awp.internal.routing;

import io.awp.Key;
import io.awp.Router;
import io.awp.internal.concurrent.Text;
import java.util.List;
import java.util.Set;

/** Picks shards: the first {@code broadcastShards} carry the broadcast feeds, and the router has the rest. */
public record ShardMap(int shards, int broadcastShards, Set<String> broadcastFeeds, Router router) {

    public ShardMap {
        Routers.requireFit(router, shards - broadcastShards);
    }

    /** Describes each key that the router places on a shard which the pool lacks. */
    public List<String> misplacedKeys() {
        return Routers.misplacedKeys(router, shards - broadcastShards);
    }

    /** Returns an object that is equal for the keys which were put on one worker in order to share state or an order. */
    public Object groupOf(Key key) {
        if (key.isRouted() && broadcastFeeds.contains(key.feed())) {
            return List.of(key.feed());
        }
        return key.isRouted() && Routers.joinsFeeds(router) ? key.symbol() : key;
    }

    int route(String feed, String symbol) {
        if (broadcastFeeds.contains(feed)) {
            return Routers.remainder(Fnv1a.hash(feed, ""), broadcastShards);
        }
        int routable = shards - broadcastShards;
        int shard = router.route(feed, symbol, routable);
        if (shard < 0 || shard >= routable) {
            throw new IllegalArgumentException("the router chose shard " + shard + " for " + Text.labels(feed, symbol)
                    + ", but must choose from 0 to " + (routable - 1) + "; change the router or raise workers");
        }
        return broadcastShards + shard;
    }

    public int route(long hash) {
        return broadcastShards + Routers.remainder(hash, shards - broadcastShards);
    }
}
