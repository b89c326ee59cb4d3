package io.awp.internal.emit;

import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.util.List;

/** Holds a pool's outside producers back for as long as any worker's emits wait for room, which bounds what can wait. */
final class HoldBack {
    private final List<Shard> shards;
    private int holders;

    HoldBack(List<Shard> shards) {
        this.shards = shards;
    }

    synchronized void hold() {
        if (holders++ == 0) {
            for (int i = 0; i < shards.size(); i++) {
                shards.get(i).flags().set(ShardFlags.HELD_BACK);
            }
        }
    }

    synchronized void release() {
        if (--holders == 0) {
            for (int i = 0; i < shards.size(); i++) {
                shards.get(i).flags().clear(ShardFlags.HELD_BACK);
                shards.get(i).signalRoom();
            }
        }
    }
}
