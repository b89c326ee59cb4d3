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

    private final Kind kind;
    private final boolean conflated;
    private final String feed;
    private final String symbol;
    private final long hash;
    private final int shard;
    private final int id;
    volatile boolean retired;

    /** The key below this one in the table's stack of free ids. */
    @Nullable
    InternedKey nextFreed;

    /** The last segment of its shard's journal that has named it, or -1. Only that shard's worker uses it. */
    private long namedIn = -1;

    /** How a key came by its shard. */
    public enum Kind {
        ROUTED,
        UNLABELLED,
        ONE_OF_EACH_SHARD
    }

    InternedKey(Object tableToken, String feed, String symbol, int shard, int id, Kind kind, boolean conflated) {
        this.tableToken = tableToken;
        this.lookupHash = LabelIndex.lookupHash(feed, symbol);
        this.kind = kind;
        this.conflated = conflated;
        this.feed = feed;
        this.symbol = symbol;
        this.hash = kind != Kind.UNLABELLED ? Fnv1a.hash(feed, symbol) : shard;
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
        return kind != Kind.UNLABELLED;
    }

    @Override
    public boolean isRouted() {
        return kind == Kind.ROUTED;
    }

    public Kind kind() {
        return kind;
    }

    public boolean hasToken(Object token) {
        return tableToken == token;
    }

    /** Notes that a segment of the journal names it. Returns false if that was known. */
    public boolean nameIn(long segment) {
        boolean first = namedIn != segment;
        if (first) {
            namedIn = segment;
        }
        return first;
    }

    public boolean isConflated() {
        return conflated;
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
        return isLabelled() ? Text.labels(feed, symbol) : "(shard " + shard + ")";
    }
}
