package io.awp.internal.playback;

import io.awp.internal.concurrent.Counts;
import io.awp.internal.concurrent.Text;
import io.awp.internal.recording.SnapshotFile;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import java.util.Objects;

/**
 * The keys of one shard's replay in a pool that resumes. A key that outlasts the replay is the pool's own, so its handler can go
 * on live. One that the replay retires is a copy, as the pool's table holds only each id's last key.
 */
final class ResumedKeys extends RecordedKeys implements SnapshotFile.Keys {
    private final int shard;

    /** By id, the retirements that the replay has yet to come to. */
    private final Counts retirementsAhead;

    ResumedKeys(KeyTable table, int shard, Counts retirements) {
        super(table);
        this.shard = shard;
        this.retirementsAhead = retirements;
    }

    @Override
    public InternedKey get(KeyName name) {
        if (retirementsAhead.get(name.id()) > 0) {
            return super.get(name);
        }
        InternedKey own = table.byIdOrNull(name.id());
        if (own == null || !KeyName.of(own).equals(name)) {
            throw new IllegalStateException(
                    "the file of keys lacks " + Text.labels(name.feed(), name.symbol()) + " with the id " + name.id());
        }
        return own;
    }

    @Override
    public void retire(InternedKey key) {
        super.retire(key);
        retirementsAhead.add(key.id(), -1);
    }

    @Override
    public InternedKey ofHandler(int id, InternedKey.Kind kind, String feed, String symbol) {
        return get(new KeyName(id, shard, kind, feed, symbol));
    }

    @Override
    public InternedKey ofRetirement(InternedKey labelled) {
        return Objects.requireNonNullElse(table.find(labelled.feed(), labelled.symbol()), labelled);
    }

    @Override
    public InternedKey ofEmit(int target, InternedKey.Kind kind, String feed, String symbol) {
        return switch (kind) {
            case ROUTED -> table.standIn(feed, symbol);
            case UNLABELLED -> table.forShard(target);
            case ONE_OF_EACH_SHARD -> table.onEachShard(feed, symbol)[target];
        };
    }
}
