package io.awp;

import io.awp.internal.routing.InternedKey;

/**
 * A feed and a symbol, hashed and routed once. A pool has one instance for each pair, so keys compare by identity.
 * Any thread may use a key, but only with the pool that made it.
 */
public sealed interface Key permits InternedKey {

    /** Returns the feed label; empty for an unlabelled key. */
    String feed();

    /** Returns the symbol label; empty for an unlabelled key. */
    String symbol();

    /** Returns false for a key from {@link WorkerPool#keyForShard(int)} or {@link WorkerPool#keyForHash}. */
    boolean isLabelled();

    /**
     * Returns whether its labels alone chose its shard, as for a key from {@link WorkerPool#key(CharSequence,
     * CharSequence)}. Only such a key can retire.
     */
    boolean isRouted();

    /** Returns {@link Router#hash} of the labels; for an unlabelled key, its shard's index. */
    long hash();

    /** Returns the index of the shard that carries this key's frames. */
    int shard();

    /**
     * Returns a small, dense number from 0, for array-indexed state. It is reused only after retirement. Unlabelled
     * keys take ids too, so all are below {@link WorkerPool.Builder#maxKeys} plus the number of shards.
     */
    int id();

    /** Returns whether {@link WorkerPool#retire} has been called for this key. */
    boolean isRetired();
}
