package io.awp.internal.metrics;

import io.awp.Key;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The heaviest keys of a stream in fixed space, by the Space-Saving algorithm: a new key takes the place of the
 * rarest. All counts are halved now and then, so that old traffic fades.
 *
 * <p>One thread counts. Others read under a sequence lock: the version is odd during a change, and a reader that saw it
 * odd, or sees it move, reads again.
 */
public final class KeyCounts {
    private static final int SLOTS = 32;
    private static final int HALVE_AT = 4096;

    private final @Nullable Key[] keys = new Key[SLOTS];
    private final long[] counts = new long[SLOTS];

    /** The part of each count that belonged to the slot's earlier keys. */
    private final long[] inherited = new long[SLOTS];

    private final AtomicInteger version = new AtomicInteger();
    private long total;
    private int samples;

    void count(Key key, long weight) {
        int slot = slotFor(key);
        int before = version.getPlain();
        version.setOpaque(before + 1);
        VarHandle.storeStoreFence();
        if (keys[slot] != key) {
            keys[slot] = key;
            inherited[slot] = counts[slot];
        }
        counts[slot] += weight;
        total += weight;
        if (++samples == HALVE_AT) {
            samples /= 2;
            total /= 2;
            for (int i = 0; i < SLOTS; i++) {
                inherited[i] = (inherited[i] + 1) / 2;
                counts[i] /= 2;
            }
        }
        version.setRelease(before + 2);
    }

    private int slotFor(Key key) {
        int rarest = 0;
        for (int i = 0; i < SLOTS; i++) {
            if (keys[i] == key) {
                return i;
            }
            rarest = counts[i] < counts[rarest] ? i : rarest;
        }
        return rarest;
    }

    /** Adds the count that each key is sure to have had to a map, and returns the count of all keys. */
    public long addTo(Map<Key, Long> sums) {
        @Nullable Key[] seenKeys = new Key[SLOTS];
        long[] seenCounts = new long[SLOTS];
        while (true) {
            int before = version.get();
            for (int i = 0; i < SLOTS; i++) {
                seenKeys[i] = keys[i];
                seenCounts[i] = counts[i] - inherited[i];
            }
            long seenTotal = total;
            VarHandle.acquireFence();
            if (before % 2 == 0 && version.get() == before) {
                for (int i = 0; i < SLOTS; i++) {
                    Key key = seenKeys[i];
                    if (key != null && seenCounts[i] > 0) {
                        sums.merge(key, seenCounts[i], Long::sum);
                    }
                }
                return seenTotal;
            }
            Thread.yield();
        }
    }
}
