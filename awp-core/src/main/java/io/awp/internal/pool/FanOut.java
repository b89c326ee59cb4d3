package io.awp.internal.pool;

import io.awp.RejectedException;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.Inlet;
import java.util.BitSet;

/** Sends one frame to every shard, so that neither a full shard nor one that refuses keeps it from the others. */
final class FanOut {
    private FanOut() {}

    static void submit(KeyTable keys, Inlet[] inlets, byte[] payload) {
        BitSet full = new BitSet();
        RuntimeException refusal = null;
        for (long timeout : new long[] {Inlet.FIRST_TRY, Inlet.FOREVER}) {
            for (int shard = 0; shard < inlets.length; shard++) {
                try {
                    if (timeout == Inlet.FIRST_TRY || full.get(shard)) {
                        full.set(
                                shard,
                                !inlets[shard].submit(keys.forShard(shard), payload, 0, payload.length, timeout));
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
