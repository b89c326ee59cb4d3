package io.awp.internal.shard;

import io.awp.Claim;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.RetiredKeyException;
import io.awp.internal.concurrent.Safepoints;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;

/** The producers' side of a shard with room for {@link #FRAMES} frames, for one stress sample. A frame is one byte, its tag. */
public final class ShardRig {
    public static final String FEED = "feed";
    public static final int FRAMES = 64;
    public static final int CAPACITY = FRAMES * Header.CELL;

    /** The commit word of such a frame. */
    public static final long COMMITTED = Header.word(Header.CELL, Header.FRAME, 1);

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
            return shard.publisher().submit(key, Header.FRAME, new byte[] {(byte) tag}, 0, 1, 0, timeoutNanos);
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
        return new PoolProducer(keys, new ShardPublisher[] {shard.publisher()}, shard.claims());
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
        long position = ring.reserve(Header.CELL);
        Ring.open(ring.buffer(), ring.offset(position), Header.CELL, key.id());
        ring.buffer().put(ring.offset(position) + Header.PAYLOAD_OFFSET, (byte) tag);
        ring.publish(position, COMMITTED);
    }

    /** Closes the shard in the steps that a shutdown takes. */
    public void close() {
        shard.close();
        Thread producer = shard.singleProducer().thread();
        if (producer.isAlive()) {
            Safepoints.await(producer);
        }
        shard.beginDrain();
    }
}
