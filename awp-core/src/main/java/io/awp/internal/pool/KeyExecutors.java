package io.awp.internal.pool;

import io.awp.KeyExecutor;
import io.awp.RetiredKeyException;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.Publication;
import io.awp.internal.shard.TaskExecutor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Each key's executor, kept here rather than in the key, so that a key which a user keeps retains no pool. */
final class KeyExecutors {
    private final Map<InternedKey, KeyExecutor> byKey = new ConcurrentHashMap<>();
    private final Publication[] publications;
    private final int workersPerShard;

    KeyExecutors(Publication[] publications, int workersPerShard) {
        this.publications = publications;
        this.workersPerShard = workersPerShard;
    }

    KeyExecutor of(InternedKey key) {
        KeyExecutor executor = byKey.get(key);
        return executor != null ? executor : create(key);
    }

    private KeyExecutor create(InternedKey key) {
        if (workersPerShard > 1) {
            throw new IllegalStateException("workersPerShard is " + workersPerShard
                    + ", so a key has no one worker to run tasks on; set it to 1");
        }
        KeyExecutor executor = byKey.computeIfAbsent(key, k -> new TaskExecutor(publications[k.shard()], k));
        // Afterwards, as a retirement may have come and gone meanwhile.
        if (key.isRetired()) {
            forget(key);
            throw new RetiredKeyException(key);
        }
        return executor;
    }

    void forget(InternedKey retired) {
        byKey.remove(retired);
    }
}
