package io.awp.internal.feed;

import io.awp.Router;
import io.awp.internal.concurrent.Counts;
import io.awp.internal.config.PoolConfig;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The origins that a pool's feeds take turns to use, and how many frames of each have reached the shards.
 *
 * <p><b>Once across a crash.</b> A feed's frames reach the shards in order, and a pool that resumes knows how many it has had of
 * each origin. The feed's file holds a position and that count at the position, in one word, which is stored after the frames
 * have been copied. So whatever the pool has had beyond the file's count are the next frames in the file, and are skipped. Counts
 * wrap at 32 bits, and go on from one feed to the next that gets the origin.
 *
 * <p>The file's <i>binding</i> names its origin, with a hash of the run and the file's name, so that no other run and no other
 * file can use that count. An origin is free again only once its file has left the directory.
 */
public final class Origins {
    static final int MAX_FEEDS = 256;
    private static final int FIRST = PoolConfig.MAX_WORKERS + 1;
    private static final int ORIGIN_MASK = 0xFFFF;

    private final boolean resumes;
    private final long run;
    private final int[] arrived = new int[MAX_FEEDS];
    private final BitSet taken = new BitSet();

    /** For a pool that does not resume. */
    public Origins() {
        this.resumes = false;
        this.run = 0;
    }

    /** For a pool that resumes a run, whose shards have had so many frames of each origin. */
    public Origins(long run, Counts counts) {
        this.resumes = true;
        this.run = run;
        Arrays.setAll(arrived, slot -> (int) counts.get(FIRST + slot));
    }

    boolean resumes() {
        return resumes;
    }

    boolean isFull() {
        return taken.cardinality() == MAX_FEEDS;
    }

    int takeFree() {
        int slot = taken.nextClearBit(0);
        taken.set(slot);
        return FIRST + slot;
    }

    /** Takes the origin that an earlier process of this run gave to a file. */
    int takeBound(String name, long binding) throws BadFeedException {
        int origin = (int) binding & ORIGIN_MASK;
        int slot = origin - FIRST;
        if (slot < 0 || slot >= MAX_FEEDS || binding != binding(name, origin) || taken.get(slot)) {
            throw new BadFeedException("it was in use by a pool with another resumeFrom, or under another name, so"
                    + " nothing tells which of its frames have taken effect");
        }
        taken.set(slot);
        return origin;
    }

    /** It is 0 for a pool that does not resume. */
    long binding(String name, int origin) {
        return resumes ? ((run ^ Router.hash(name, Integer.toString(origin))) & ~ORIGIN_MASK) | origin : 0;
    }

    int arrived(int origin) {
        return arrived[origin - FIRST];
    }

    void free(int origin, int count) {
        arrived[origin - FIRST] = count;
        taken.clear(origin - FIRST);
    }
}
