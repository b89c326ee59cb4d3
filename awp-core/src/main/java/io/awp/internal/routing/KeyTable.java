package io.awp.internal.routing;

import io.awp.Key;
import io.awp.internal.concurrent.Text;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pool's keys, by labels and by id. Look-ups take no lock; creation and retirement share one.
 *
 * <p>Retirement is a handshake with producers. The retirer flags the key, then reads the shard's tail; a producer moves
 * the tail, then reads the flag, and aborts if it is set. So every frame of the key lies below the tail that the
 * retirer read, and the id is free once the workers have passed that point. A lone producer moves the tail with no
 * fence, which is why only that producer may retire there.
 */
public final class KeyTable {
    private static final int MAX_LABEL_BYTES = 256;
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(InternedKey[].class);

    private final Object token = new Object();

    /** Conflated keys have another, so that one comparison tells the hot path both whose a key is and that it is not one. */
    private final Object conflatedToken = new Object();

    private final Set<String> conflatedFeeds;

    /** Finds the first of the keys that share labels over all shards, and the rest from that. */
    private final LabelIndex sharedLabels = new LabelIndex();

    private final Map<InternedKey, InternedKey[]> onEachShard = new ConcurrentHashMap<>();

    /** The sets that have been inherited, or whose making was cut short. It is used under the lock. */
    private final Map<List<String>, @Nullable InternedKey[]> partialSets = new HashMap<>();

    private final ReentrantLock lock = new ReentrantLock();
    private final LabelIndex index = new LabelIndex();
    private final ShardMap shardMap;
    private final int maxKeys;
    private final AtomicReferenceArray<InternedKey> unlabelled;
    private final AtomicInteger labelledCount = new AtomicInteger();

    /** A stack of the keys whose ids are free, or one stack for each shard. Workers push with no lock and no allocation, so that they never wait behind a
     * slow router; only the lock's holder pops.
     */
    private AtomicReferenceArray<@Nullable InternedKey> freed = new AtomicReferenceArray<>(1);

    private volatile InternedKey[] byId = new InternedKey[64];
    private int nextId;
    private Consumer<InternedKey> onNewKey = key -> {};

    public KeyTable(ShardMap shardMap, int maxKeys, Set<String> conflatedFeeds) {
        this.conflatedFeeds = conflatedFeeds;
        this.shardMap = shardMap;
        this.maxKeys = maxKeys;
        this.unlabelled = new AtomicReferenceArray<>(shardMap.shards());
    }

    /** Names, before the first key, who is shown each key under the lock and before its id is taken. */
    public void onNewKey(Consumer<InternedKey> observer) {
        onNewKey = observer;
    }

    /** Has each id be used again only on its own shard, so that each shard can be replayed alone. It comes before the first key. */
    public void keepIdsOnTheirShards() {
        freed = new AtomicReferenceArray<>(shardMap.shards());
    }

    /** What an earlier process had done with a key. */
    public enum Fate {
        LIVE,
        /** Its retirement was accepted, and has yet to be passed. */
        RETIRING,
        GONE
    }

    /** Takes a key of an earlier process over. They come in the order of their ids, from 0 and before any other. */
    public InternedKey inherit(String feed, String symbol, int shard, InternedKey.Kind kind, Fate fate) {
        InternedKey key = make(feed, symbol, shard, nextId++, kind);
        byId[key.id()] = key;
        if (kind == InternedKey.Kind.UNLABELLED) {
            unlabelled.set(shard, key);
            return key;
        }
        labelledCount.incrementAndGet();
        if (fate == Fate.GONE) {
            key.retired = true;
            free(key);
        } else if (kind == InternedKey.Kind.ONE_OF_EACH_SHARD) {
            partialSets.computeIfAbsent(List.of(feed, symbol), labels -> new InternedKey[shardMap.shards()])[shard] =
                    key;
        } else if (fate == Fate.LIVE) {
            index.makeRoomFor(key);
            index.add(key);
        }
        return key;
    }

    /** Returns a retired key with no id, for a replayed call that looks up labels which are no longer in use. */
    public InternedKey standIn(CharSequence feed, CharSequence symbol) {
        InternedKey key = copyOf(feed.toString(), symbol.toString(), route(feed, symbol), -1, InternedKey.Kind.ROUTED);
        key.retired = true;
        return key;
    }

    /** Makes a key of a recording, which this table takes as its own but does not hold. */
    public InternedKey copyOf(String feed, String symbol, int shard, int id, InternedKey.Kind kind) {
        return new InternedKey(token, feed, symbol, shard, id, kind, false);
    }

    public void retireCopy(InternedKey copy) {
        copy.retired = true;
    }

    public @Nullable InternedKey find(CharSequence feed, CharSequence symbol) {
        InternedKey key = index.find(Objects.requireNonNull(feed, "feed"), Objects.requireNonNull(symbol, "symbol"));
        return key == null || key.retired ? null : key;
    }

    public InternedKey intern(CharSequence feed, CharSequence symbol) {
        InternedKey key = find(feed, symbol);
        return key != null ? key : create(checkLabel("feed", feed), checkLabel("symbol", symbol));
    }

    /** Returns the shard that a new key with these labels would get, and makes none. */
    public int route(CharSequence feed, CharSequence symbol) {
        return shardMap.route(checkLabel("feed", feed), checkLabel("symbol", symbol));
    }

    public static String checkLabel(String name, CharSequence label) {
        String text = label.toString();
        int bytes = text.getBytes(StandardCharsets.UTF_8).length;
        if (bytes > MAX_LABEL_BYTES) {
            throw new IllegalArgumentException(name + " \"" + Text.escape(text.substring(0, 32)) + "...\" is " + bytes
                    + " UTF-8 bytes, over the fixed limit of " + MAX_LABEL_BYTES + "; shorten it or use keyForHash");
        }
        return text;
    }

    private InternedKey create(String feed, String symbol) {
        lock.lock();
        try {
            InternedKey key = index.find(feed, symbol);
            if (key != null) {
                return key;
            }
            requireRoom(1, feed, symbol);
            key = register(feed, symbol, shardMap.route(feed, symbol), InternedKey.Kind.ROUTED, index);
            labelledCount.incrementAndGet();
            return key;
        } finally {
            lock.unlock();
        }
    }

    private void requireRoom(int keys, String feed, String symbol) {
        if (labelledCount.get() > maxKeys - keys) {
            throw new IllegalStateException(
                    "no room for key " + Text.labels(feed, symbol) + ": the pool holds its limit of " + maxKeys
                            + " keys; raise maxKeys, use keyForHash, or retire keys and let their frames drain");
        }
    }

    /** Returns a key with these labels for each shard. Finding them again takes no lock and allocates nothing. */
    public InternedKey[] onEachShard(CharSequence feed, CharSequence symbol) {
        InternedKey first =
                sharedLabels.find(Objects.requireNonNull(feed, "feed"), Objects.requireNonNull(symbol, "symbol"));
        InternedKey[] keys = first == null ? null : onEachShard.get(first);
        return keys != null ? keys : createOnEachShard(checkLabel("feed", feed), checkLabel("symbol", symbol));
    }

    private InternedKey[] createOnEachShard(String feed, String symbol) {
        lock.lock();
        try {
            InternedKey first = sharedLabels.find(feed, symbol);
            InternedKey[] keys = first == null ? null : onEachShard.get(first);
            if (keys == null) {
                @Nullable InternedKey[] made = partialSets.get(List.of(feed, symbol));
                if (made == null) {
                    requireRoom(shardMap.shards(), feed, symbol);
                    made = new InternedKey[shardMap.shards()];
                    partialSets.put(List.of(feed, symbol), made);
                }
                keys = new InternedKey[made.length];
                for (int shard = 0; shard < keys.length; shard++) {
                    if (made[shard] == null) {
                        made[shard] = register(feed, symbol, shard, InternedKey.Kind.ONE_OF_EACH_SHARD, null);
                        labelledCount.incrementAndGet();
                    }
                    keys[shard] = Objects.requireNonNull(made[shard]);
                }
                sharedLabels.makeRoomFor(keys[0]);
                onEachShard.put(keys[0], keys);
                sharedLabels.add(keys[0]);
                partialSets.remove(List.of(feed, symbol));
            }
            return keys;
        } finally {
            lock.unlock();
        }
    }

    /** The routed keys that are not retired, by id. */
    public List<Key> live() {
        List<InternedKey> keys;
        lock.lock();
        try {
            keys = index.all();
        } finally {
            lock.unlock();
        }
        return keys.stream()
                .sorted(Comparator.comparingInt(Key::id))
                .<Key>map(key -> key)
                .toList();
    }

    /** A throw leaves the id free. */
    private InternedKey register(
            String feed, String symbol, int shard, InternedKey.Kind kind, @Nullable LabelIndex into) {
        InternedKey spent = popFreed(shard);
        InternedKey key;
        try {
            if (spent == null && nextId >= idLimit()) {
                throw new IllegalStateException("no room for key " + Text.labels(feed, symbol)
                        + ": a pool that resumes reuses an id only on its own shard, and has none left; raise maxKeys");
            }
            key = make(feed, symbol, shard, spent != null ? spent.id() : nextId, kind);
            if (into != null) {
                into.makeRoomFor(key);
            }
            onNewKey.accept(key);
        } catch (RuntimeException | Error e) {
            if (spent != null) {
                pushFreed(spent);
            }
            throw e;
        }
        nextId += spent == null ? 1 : 0;
        ELEMENT.setRelease(byId, key.id(), key);
        if (into != null) {
            into.add(key);
        }
        return key;
    }

    /** Makes a key, and room for it among those by id. */
    private InternedKey make(String feed, String symbol, int shard, int id, InternedKey.Kind kind) {
        if (id == byId.length) {
            byId = Arrays.copyOf(byId, id * 2);
        }
        boolean conflated = kind != InternedKey.Kind.UNLABELLED && conflatedFeeds.contains(feed);
        return new InternedKey(conflated ? conflatedToken : token, feed, symbol, shard, id, kind, conflated);
    }

    private @Nullable InternedKey popFreed(int shard) {
        int stack = shard % freed.length();
        InternedKey top;
        do {
            top = freed.get(stack);
        } while (top != null && !freed.compareAndSet(stack, top, top.nextFreed));
        if (top != null) {
            top.nextFreed = null;
        }
        return top;
    }

    private void pushFreed(InternedKey key) {
        int stack = key.shard() % freed.length();
        do {
            key.nextFreed = freed.get(stack);
        } while (!freed.compareAndSet(stack, key.nextFreed, key));
    }

    public InternedKey forHash(long hash) {
        return forShard(shardMap.route(hash));
    }

    public int checkShard(int shard) {
        if (shard < 0 || shard >= unlabelled.length()) {
            throw new IllegalArgumentException(
                    "shard is " + shard + ", but must be from 0 to " + (unlabelled.length() - 1) + "; see workers");
        }
        return shard;
    }

    public InternedKey forShard(int shard) {
        InternedKey key = unlabelled.get(checkShard(shard));
        return key != null ? key : createUnlabelled(shard);
    }

    private InternedKey createUnlabelled(int shard) {
        lock.lock();
        try {
            if (unlabelled.get(shard) == null) {
                unlabelled.set(shard, register("", "", shard, InternedKey.Kind.UNLABELLED, null));
            }
            return unlabelled.get(shard);
        } finally {
            lock.unlock();
        }
    }

    /** Returns the key that an unfinished frame's id stands for. */
    public InternedKey byId(int id) {
        return (InternedKey) ELEMENT.getAcquire(byId, id);
    }

    /** The same, for an id that was read with no protection and may be anything. */
    public @Nullable InternedKey byIdOrNull(int id) {
        return id >= 0 && id < byId.length ? byId(id) : null;
    }

    /** Returns the key, if it is one of this table's. */
    public InternedKey own(Key key) {
        InternedKey interned = (InternedKey) Objects.requireNonNull(key, "key");
        if (interned.tableToken != token && interned.tableToken != conflatedToken) {
            throw new IllegalArgumentException("key " + key + " belongs to another pool; get one from this pool");
        }
        return interned;
    }

    /** The token of this table's keys that are not conflated. */
    public Object ordinaryToken() {
        return token;
    }

    /**
     * Retires a key, unless it is retired already.
     *
     * @param scheduler must call the action that it is given, which flags the key, and then arrange for {@link #free};
     *     or else throw first. Its labels make no new key until it returns.
     */
    public boolean retire(InternedKey key, Consumer<Runnable> scheduler) {
        requireRetirable(key);
        lock.lock();
        try {
            if (key.retired) {
                return false;
            }
            scheduler.accept(() -> key.retired = true);
            index.remove(key);
            return true;
        } finally {
            lock.unlock();
        }
    }

    public static InternedKey requireRetirable(InternedKey key) {
        if (!key.isLabelled()) {
            throw new IllegalArgumentException("key " + key + " is unlabelled, and only labelled keys can be retired");
        }
        if (!key.isRouted()) {
            throw new IllegalArgumentException("key " + key + " is one of a set for all shards, and cannot be retired");
        }
        return key;
    }

    /** Frees a retired key's id, once no frame carries it. */
    public void free(InternedKey key) {
        pushFreed(key);
        labelledCount.decrementAndGet();
    }

    /** All ids are below this. */
    public int idLimit() {
        return maxKeys + shardMap.shards();
    }

    public ShardMap shardMap() {
        return shardMap;
    }

    public int limit() {
        return maxKeys;
    }

    public int size() {
        return labelledCount.get();
    }
}
