package io.awp.internal.routing;

import io.awp.Router;
import io.awp.internal.concurrent.Text;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The routers that ship. Their results are part of the API: services must keep agreeing on them. */
public final class Routers {
    public static final Router STANDARD = (feed, symbol, shards) -> remainder(Fnv1a.hash(feed, symbol), shards);
    public static final Router BY_SYMBOL = (feed, symbol, shards) -> remainder(Fnv1a.hash("", symbol), shards);
    public static final Router MIXED = (feed, symbol, shards) -> remainder(mix(Fnv1a.hash(feed, symbol)), shards);

    private Routers() {}

    static int remainder(long hash, int shards) {
        return (int) Long.remainderUnsigned(hash, shards);
    }

    /** MurmurHash3's 64-bit finalizer. */
    private static long mix(long hash) {
        long bits = (hash ^ (hash >>> 33)) * 0xff51afd7ed558ccdL;
        bits = (bits ^ (bits >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return bits ^ (bits >>> 33);
    }

    public static Router perFeed(String... feeds) {
        if (feeds.length == 0) {
            throw new IllegalArgumentException("perFeed has 0 feeds, but needs at least 1");
        }
        List<String> named = Arrays.stream(feeds)
                .map(feed -> KeyTable.checkLabel("feed", feed))
                .toList();
        if (Set.copyOf(named).size() < named.size()) {
            throw new IllegalArgumentException("perFeed names a feed twice: " + Text.escape(named.toString()));
        }
        return new PerFeed(named);
    }

    /** Throws if a router that ships can never work with so many shards. */
    static void requireFit(Router router, int shards) {
        if ((router instanceof Placing placing ? placing.others : router) instanceof PerFeed perFeed) {
            perFeed.requireFit(shards);
        }
    }

    static boolean joinsFeeds(Router router) {
        return (router instanceof Placing placing ? placing.others : router) == BY_SYMBOL;
    }

    static List<String> misplacedKeys(Router router, int shards) {
        Map<List<String>, Integer> places = router instanceof Placing placing ? placing.places : Map.of();
        return places.entrySet().stream()
                .filter(place -> place.getValue() >= shards)
                .map(place -> "withPlacement puts "
                        + Text.labels(place.getKey().get(0), place.getKey().get(1)) + " on shard " + place.getValue()
                        + ", but the router has only " + shards + " shards, so that key will be refused")
                .sorted()
                .toList();
    }

    private record PerFeed(List<String> feeds) implements Router {
        @Override
        public int route(String feed, String symbol, int shards) {
            requireFit(shards);
            int index = feeds.indexOf(feed);
            if (index < 0) {
                throw new IllegalArgumentException("feed \"" + Text.escape(feed)
                        + "\" has no shards: perFeed names only " + Text.escape(feeds.toString()));
            }
            int from = (int) ((long) index * shards / feeds.size());
            int to = (int) ((index + 1L) * shards / feeds.size());
            return from + remainder(Fnv1a.hash(feed, symbol), to - from);
        }

        void requireFit(int shards) {
            if (shards < feeds.size()) {
                throw new IllegalArgumentException("perFeed names " + feeds.size() + " feeds, but has only " + shards
                        + " shards to give them; raise workers");
            }
        }
    }

    public static Router place(Router base, String feed, String symbol, int shard) {
        if (shard < 0) {
            throw new IllegalArgumentException("shard is " + shard + ", but must be at least 0");
        }
        Placing earlier = base instanceof Placing placing ? placing : new Placing(Map.of(), base);
        Map<List<String>, Integer> places = new HashMap<>(earlier.places);
        places.put(List.of(feed, symbol), shard);
        return new Placing(places, earlier.others);
    }

    private record Placing(Map<List<String>, Integer> places, Router others) implements Router {
        @Override
        public int route(String feed, String symbol, int shards) {
            Integer shard = places.get(List.of(feed, symbol));
            return shard != null ? shard : others.route(feed, symbol, shards);
        }
    }
}
