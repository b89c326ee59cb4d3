package io.awp.internal.metrics;

import io.awp.Key;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The most frequent keys of a stream in fixed space, by the Space-Saving algorithm: a new key takes the place of the
 * rarest. All counts are halved now and then, so that old traffic fades.
 *
 * <p>One thread counts. Others read under a sequence lock: the version is odd during a change, and a reader that saw it
 * odd, or sees it move, reads again.
 */
public final class KeyCounts {
    private static final int SLOTS = 32;
    private static final int HALVE_AT = 4096;

    private final @Nullable Key[] keys = new Key[SLOTS];
    private final int[] counts = new int[SLOTS];

    /** The part of each count that belonged to the slot's earlier keys. */
    private final int[] inherited = new int[SLOTS];

    private final AtomicInteger version = new AtomicInteger();
    private int total;

    void count(Key key) {
        int slot = slotFor(key);
        int before = version.getPlain();
        version.setOpaque(before + 1);
        VarHandle.storeStoreFence();
        if (keys[slot] != key) {
            keys[slot] = key;
            inherited[slot] = counts[slot];
        }
        counts[slot]++;
        if (++total == HALVE_AT) {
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
    public int addTo(Map<Key, Integer> sums) {
        @Nullable Key[] seenKeys = new Key[SLOTS];
        int[] seenCounts = new int[SLOTS];
        while (true) {
            int before = version.get();
            for (int i = 0; i < SLOTS; i++) {
                seenKeys[i] = keys[i];
                seenCounts[i] = counts[i] - inherited[i];
            }
            int seenTotal = total;
            VarHandle.acquireFence();
            if (before % 2 == 0 && version.get() == before) {
                for (int i = 0; i < SLOTS; i++) {
                    Key key = seenKeys[i];
                    if (key != null && seenCounts[i] > 0) {
                        sums.merge(key, seenCounts[i], Integer::sum);
                    }
                }
                return seenTotal;
            }
            Thread.yield();
        }
    }
}
