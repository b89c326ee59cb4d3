package io.awp.internal.replay;

import io.awp.Key;
import io.awp.KeyExecutor;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.playback.KeyName;
import io.awp.internal.playback.RecordedKeys;
import io.awp.internal.playback.RunFiles;
import io.awp.internal.pool.Pool;
import io.awp.internal.pool.PoolFactory;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.supervision.CallerDriver;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The pool that replayed handlers see. It takes frames and claims as the recorded one did, and drops them. It answers look-ups
 * with the replay's keys, or else with those that are to come or that the run had at its end, so that they have the recorded ids
 * and shards.
 */
public final class StandInPool extends Pool {

    private final RecordedKeys keys;
    private final ComingKeys coming;
    private final LongSupplier now;
    private final Map<KeyName, KeyName> atEnd = new HashMap<>();
    private int nextId;

    private StandInPool(
            WorkerGroup group,
            CallerDriver driver,
            RunFiles files,
            RecordedKeys keys,
            ComingKeys coming,
            LongSupplier now) {
        super(group, driver);

        this.keys = keys;
        this.coming = coming;
        this.now = now;
        group.shards().forEach(shard -> shard.shard().publication().makeRoomWith(driver::drain));
        for (KeyName name : KeyName.readLatest(files).values()) {
            atEnd.put(name.sought(), name);
            nextId = Math.max(nextId, name.id() + 1);
        }
    }

    static StandInPool start(RunFiles files, RecordedKeys keys, ComingKeys coming, LongSupplier now) {
        return PoolFactory.startSink(
                files.poolName,
                files.shards,
                files.ringBytes,
                keys.table,
                (group, driver) -> new StandInPool(group, driver, files, keys, coming, now));
    }

    private Key find(int shard, InternedKey.Kind kind, CharSequence feed, CharSequence symbol) {
        KeyName sought = KeyName.sought(shard, kind, feed, symbol);
        Key key = keys.find(sought);
        if (key != null) {
            return key;
        }
        KeyName name = coming.take(sought, now.getAsLong());
        name = name != null ? name : atEnd.get(sought);
        return keys.get(name != null ? name : new KeyName(nextId++, shard, kind, sought.feed(), sought.symbol()));
    }

    @Override
    public Key key(CharSequence feed, CharSequence symbol) {
        return find(keys.table.route(feed, symbol), InternedKey.Kind.ROUTED, feed, symbol);
    }

    @Override
    public @Nullable Key findKey(CharSequence feed, CharSequence symbol) {
        return keys.find(KeyName.sought(0, InternedKey.Kind.ROUTED, feed, symbol));
    }

    @Override
    public Key keyForHash(long hash) {
        return keyForShard(super.keyForHash(hash).shard());
    }

    @Override
    public Key keyForShard(int shard) {
        return find(keys.table.checkShard(shard), InternedKey.Kind.UNLABELLED, "", "");
    }

    @Override
    public Key keyForShard(int shard, CharSequence feed, CharSequence symbol) {
        return find(keys.table.checkShard(shard), InternedKey.Kind.ONE_OF_EACH_SHARD, feed, symbol);
    }

    @Override
    public List<Key> keys() {
        return keys.all()
                .filter(Key::isRouted)
                .sorted(Comparator.comparingInt(Key::id))
                .<Key>map(key -> key)
                .toList();
    }

    /** The hook comes where the journal has it. */
    @Override
    public boolean retire(Key key) {
        InternedKey own = KeyTable.requireRetirable(keys.table.own(key));
        boolean wasLive = !own.isRetired();
        keys.retire(own);
        return wasLive;
    }

    /** A move changes no call, and there are no threads to move between. */
    @Override
    public void moveWorker(int worker, int thread) {}

    @Override
    public KeyExecutor executor(Key key) {
        keys.table.own(key);
        return DroppedTasks.INSTANCE;
    }
}
