package io.awp.internal.pool;

import io.awp.RejectedException;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.ShardPublisher;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Sends one frame to every shard, so that neither a full shard nor one that refuses keeps it from the others. */
final class FanOut {
    private final KeyTable keys;
    private final ShardPublisher[] publishers;

    FanOut(KeyTable keys, ShardPublisher[] publishers) {
        this.keys = keys;
        this.publishers = publishers;
    }

    /**
     * It allocates nothing unless a shard is full or refuses.
     *
     * @param labelled a key for each shard, or null for the unlabelled ones
     */
    void submit(InternedKey @Nullable [] labelled, byte[] payload, int flags) {
        BitSet full = null;
        RuntimeException refusal = null;
        for (int pass = 0; pass < 2; pass++) {
            for (int shard = 0; shard < publishers.length; shard++) {
                if (pass == 1 && (full == null || !full.get(shard))) {
                    continue;
                }
                long timeout = pass == 0 ? ShardPublisher.FIRST_TRY : ShardPublisher.FOREVER;
                try {
                    InternedKey key = labelled == null ? keys.forShard(shard) : labelled[shard];
                    if (!publishers[shard].submitFrame(key, payload, 0, payload.length, flags, timeout)) {
                        full = full == null ? new BitSet() : full;
                        full.set(shard);
                    }
                } catch (RejectedException | IllegalStateException e) {
                    if (refusal == null) {
                        refusal = e;
                    } else {
                        refusal.addSuppressed(e);
                    }
                }
            }
        }
        if (refusal != null) {
            throw refusal;
        }
    }

    /** Whatever it throws, the set holds the shards that have not got the frame. */
    boolean trySubmit(InternedKey[] labelled, byte[] payload, int flags, BitSet missed) {
        missed.clear();
        missed.set(0, publishers.length);
        RuntimeException misuse = null;
        for (int shard = 0; shard < publishers.length; shard++) {
            try {
                missed.set(
                        shard, !publishers[shard].submitFrame(labelled[shard], payload, 0, payload.length, flags, 0));
            } catch (RejectedException e) {
                // The shard is closed, failed or quarantined, and stays among the missed.
            } catch (IllegalStateException e) {
                misuse = misuse == null ? e : misuse;
            }
        }
        if (misuse != null) {
            throw misuse;
        }
        return missed.isEmpty();
    }
}
