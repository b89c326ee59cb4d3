package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.concurrent.StoreDelay;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;

/** The producers' side of a shard with room for {@link #FRAMES} frames, for one stress sample. A frame is one byte, its tag. */
public final class ShardRig {
    public static final String FEED = "feed";
    public static final int FRAMES = 64;
    public static final int SPAN = Header.shape(1);
    public static final int CAPACITY = FRAMES * SPAN;

    /** The commit word of such a frame. */
    public static final long COMMITTED = Header.word(SPAN, Header.FRAME, 1);

    public final Shard shard;
    public final InternedKey key;
    private final KeyTable keys;

    public ShardRig(Shard shard, KeyTable keys) {
        this.shard = shard;
        this.keys = keys;
        this.key = keys.intern(FEED, Integer.toString(shard.index()));
    }

    /** Returns whether the frame was accepted. */
    public boolean submit(int tag) {
        return submit(tag, 0);
    }

    /** The same, with a wait for room. */
    public boolean submit(int tag, long timeoutNanos) {
        try {
            return shard.publication().submitAny(key, new byte[] {(byte) tag}, 0, 1, 0, timeoutNanos);
        } catch (RejectedException | RetiredKeyException e) {
            return false;
        }
    }

    /** Submits frames whose tags count from 1. */
    public void fill(int frames) {
        for (int tag = 1; tag <= frames; tag++) {
            submit(tag);
        }
    }

    /** Opens a claim that belongs to the caller. */
    public Claim claim(int tag) {
        return newProducer().claim(key, 1).putByte(0, (byte) tag);
    }

    Producer newProducer() {
        return new PoolProducer(keys, new Shard[] {shard});
    }

    /** Returns whether the frame was accepted. */
    public static boolean commit(Claim claim) {
        try {
            claim.commit();
            return true;
        } catch (RejectedException | IllegalStateException e) {
            return false;
        }
    }

    /** For a weakened twin: writes a frame to a ring with no look at the flags or the key. */
    public void submitUnchecked(Ring ring, int tag) {
        long position = ring.reserve(SPAN, ring.isMultiProducer());
        ring.region().putHeader(position, Header.word(SPAN, Header.OPEN, 0), key.id(), 0);
        ring.region().putPayload(position, new byte[] {(byte) tag}, 0, 1);
        ring.publish(position, COMMITTED);
    }

    /** Closes the shard in the steps that a shutdown takes. */
    public void close() {
        shard.close();
        if (!shard.rings().current().isMultiProducer()) {
            StoreDelay.await(StoreDelay.begin());
            shard.beginDrain();
        }
    }

    /** Halts the shard as a shutdown does at its deadline, and counts the frames that are left. */
    long haltAndCount() {
        shard.halt();
        StoreDelay.await(StoreDelay.begin());
        return shard.rings().takeBacklog(keys).size();
    }
}
