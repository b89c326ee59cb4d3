package io.awp.internal.routing;

import io.awp.Key;
import io.awp.internal.concurrent.Text;
import org.jspecify.annotations.Nullable;

/** A key of one {@link KeyTable}. */
public final class InternedKey implements Key {
    /** Identifies the table without reaching it, so that a key kept by a user retains nothing else. */
    final Object tableToken;

    /** The labels' {@link LabelIndex#lookupHash}. */
    final int lookupHash;

    private final boolean labelled;
    private final String feed;
    private final String symbol;
    private final long hash;
    private final int shard;
    private final int id;
    volatile boolean retired;

    /** The key below this one in the table's stack of free ids. */
    @Nullable
    InternedKey nextFreed;

    InternedKey(Object tableToken, String feed, String symbol, int shard, int id, boolean labelled) {
        this.tableToken = tableToken;
        this.lookupHash = LabelIndex.lookupHash(feed, symbol);
        this.labelled = labelled;
        this.feed = feed;
        this.symbol = symbol;
        this.hash = labelled ? Fnv1a.hash(feed, symbol) : shard;
        this.shard = shard;
        this.id = id;
    }

    @Override
    public String feed() {
        return feed;
    }

    @Override
    public String symbol() {
        return symbol;
    }

    @Override
    public boolean isLabelled() {
        return labelled;
    }

    @Override
    public long hash() {
        return hash;
    }

    @Override
    public int shard() {
        return shard;
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public boolean isRetired() {
        return retired;
    }

    @Override
    public String toString() {
        return labelled ? Text.labels(feed, symbol) : "(shard " + shard + ")";
    }
}
