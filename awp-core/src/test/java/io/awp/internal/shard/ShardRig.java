package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.Router;
import io.awp.Timing;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.routing.ShardMap;
import java.util.Set;

/** A shard with a tiny ring and no threads, for one stress sample. */
public final class ShardRig {
    public static final KeyTable KEYS = new KeyTable(new ShardMap(1, 0, Set.of(), Router.standard()), 1);

    /** The ring holds this many frames. */
    public static final int FRAMES = 4;

    private static final int CAPACITY = 4096;
    private static final InternedKey KEY = KEYS.forShard(0);
    private static final byte[] PAYLOAD = new byte[CAPACITY / FRAMES - Header.PAYLOAD_OFFSET];
    private static final int SHAPE = Header.shape(PAYLOAD.length, false);

    public final Shard shard = new Shard("stress", 0, RingMode.MPSC, CAPACITY, Timing.OFF, 1);
    private final Ring ring = shard.rings().current();
    private final ClaimRegistry claims = new ClaimRegistry();
    private final Inlet inlet = new Inlet(shard, new InletSetup(RingMode.MPSC, false, Timing.OFF, 1, claims));
    private final Producer producer = new PoolProducer(KEYS, new Inlet[] {inlet}, claims);

    /** Submits a frame, and blocks while the ring is full. */
    public void submit() {
        inlet.submit(KEY, PAYLOAD, 0, PAYLOAD.length, Inlet.FOREVER);
    }

    public Claim claim() {
        return producer.claim(KEY, PAYLOAD.length);
    }

    /** Fills and commits a claim. Its stores queue up ahead of the commit word, which gives a missing fence time to show. */
    public static void commit(Claim claim) {
        claim.putBytes(0, PAYLOAD, 0, PAYLOAD.length).commit();
    }

    /** For weakened twins: reserves a record with no look at the gate. */
    public long reserveUnchecked() {
        return ring.reserve(SHAPE, KEY.id());
    }

    /** For weakened twins: fills and commits a record with no fence, and no look at the gate. */
    public void commitUnfenced(long position) {
        ring.buffer().put(ring.offset(position) + Header.PAYLOAD_OFFSET, PAYLOAD);
        ring.publish(position, Header.word(SHAPE, Header.FRAME, PAYLOAD.length));
    }
}
