package io.awp.internal.pool;

import io.awp.RejectedException;
import io.awp.internal.ring.Header;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.ShardPublisher;
import java.util.BitSet;

/** Sends one frame to every shard, so that neither a full shard nor one that refuses keeps it from the others. */
final class FanOut {
    private FanOut() {}

    /** It allocates nothing unless a shard is full or refuses. */
    static void submit(KeyTable keys, ShardPublisher[] publishers, byte[] payload) {
        BitSet full = null;
        RuntimeException refusal = null;
        for (int pass = 0; pass < 2; pass++) {
            for (int shard = 0; shard < publishers.length; shard++) {
                if (pass == 1 && (full == null || !full.get(shard))) {
                    continue;
                }
                long timeout = pass == 0 ? ShardPublisher.FIRST_TRY : ShardPublisher.FOREVER;
                try {
                    if (!publishers[shard].submit(
                            keys.forShard(shard), Header.FRAME, payload, 0, payload.length, timeout)) {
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
}
