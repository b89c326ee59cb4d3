package io.awp.internal.pool;

import io.awp.RejectedException;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.Publication;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Sends one frame to every shard, so that neither a full shard nor one that refuses keeps it from the others. */
final class FanOut {
    private final KeyTable keys;
    private final Publication[] publications;

    FanOut(KeyTable keys, Publication[] publications) {
        this.keys = keys;
        this.publications = publications;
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
            for (int shard = 0; shard < publications.length; shard++) {
                if (pass == 1 && (full == null || !full.get(shard))) {
                    continue;
                }
                long timeout = pass == 0 ? Publication.FIRST_TRY : Publication.FOREVER;
                try {
                    InternedKey key = labelled == null ? keys.forShard(shard) : labelled[shard];
                    if (!publications[shard].submitAny(key, payload, 0, payload.length, flags, timeout)) {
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
        missed.set(0, publications.length);
        RuntimeException misuse = null;
        for (int shard = 0; shard < publications.length; shard++) {
            try {
                missed.set(
                        shard, !publications[shard].submitAny(labelled[shard], payload, 0, payload.length, flags, 0));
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
