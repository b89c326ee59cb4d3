package io.awp.internal.playback;

import io.awp.Router;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.routing.ShardMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that one pass over a recording has met and that are not retired. As in a pool, each has one instance. */
public class RecordedKeys {
    /** It holds none of them. They carry its token, so that a pool made with it takes them as its own. */
    public final KeyTable table;

    private final Map<KeyName, InternedKey> live = new HashMap<>();

    public RecordedKeys(RunFiles files) {
        this(new KeyTable(
                new ShardMap(files.shards, files.broadcastShards, Set.of(), Router.standard()),
                PoolConfig.MAX_KEYS,
                Set.of()));
    }

    RecordedKeys(KeyTable table) {
        this.table = table;
    }

    public InternedKey get(KeyName name) {
        if (!isLive(name)) {
            live.put(name.sought(), table.copyOf(name.feed(), name.symbol(), name.shard(), name.id(), name.kind()));
        }
        return Objects.requireNonNull(find(name.sought()));
    }

    boolean isLive(KeyName name) {
        InternedKey key = find(name.sought());
        return key != null && key.id() == name.id() && key.shard() == name.shard();
    }

    public @Nullable InternedKey find(KeyName sought) {
        return live.get(sought);
    }

    public void retire(InternedKey key) {
        table.retireCopy(key);
        live.remove(KeyName.of(key).sought(), key);
    }

    public Stream<InternedKey> all() {
        return live.values().stream();
    }
}
