package io.awp.internal.routing;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds a key by two {@link CharSequence}s with no lock and no allocation, which no ready-made map does.
 *
 * <p>It is open addressing with one writer at a time. Keys are stored with release and loaded with acquire. A removal
 * leaves a tombstone, so that no entry moves under a reader, and a later key may take its place. When half the slots are
 * used, the live keys move to a new table, and readers of the old one finish there.
 *
 * <p>It starts with the hash that a string caches. Labels can be made to collide in that, so once a probe runs long it
 * changes to a seeded hash of every character.
 */
final class LabelIndex {
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(InternedKey[].class);
    private static final InternedKey TOMBSTONE =
            new InternedKey(new Object(), "", "", 0, 0, InternedKey.Kind.UNLABELLED, false);
    private static final int MIN_SLOTS = 64;
    private static final int LONGEST_PROBE = 128;
    private static final long UNSEEDED = 0;

    private volatile Table table = new Table(new InternedKey[MIN_SLOTS], UNSEEDED);
    private int live;
    private int used;

    @SuppressWarnings("ArrayRecordComponent") // Tables are never compared.
    private record Table(InternedKey[] slots, long seed) {
        /** The first slot to try, before it is masked. */
        int home(int lookupHash, CharSequence feed, CharSequence symbol) {
            return seed == UNSEEDED ? lookupHash : (int) (mixIn(mixIn(seed, feed), symbol) >>> 32);
        }

        private static long mixIn(long seed, CharSequence label) {
            long hash = seed + label.length();
            for (int i = 0; i < label.length(); i++) {
                hash = Long.rotateLeft((hash ^ label.charAt(i)) * 0x9E3779B97F4A7C15L, 29);
            }
            return hash * 0xD6E8FEB86659FD93L;
        }

        /** Returns the number of steps from a key's home to the first slot that holds one of two values. */
        int probe(InternedKey key, @Nullable InternedKey wanted, InternedKey other) {
            int steps = 0;
            for (int at = slot(key, 0); slots[at] != wanted && slots[at] != other; at = (at + 1) & (slots.length - 1)) {
                steps++;
            }
            return steps;
        }

        int slot(InternedKey key, int steps) {
            return (home(key.lookupHash, key.feed(), key.symbol()) + steps) & (slots.length - 1);
        }

        int freeSlot(InternedKey key) {
            return slot(key, probe(key, null, TOMBSTONE));
        }
    }

    /** Builds on {@link String#hashCode}, which a string caches; FNV-1a would read every character every time. */
    static int lookupHash(CharSequence feed, CharSequence symbol) {
        long both = (hashCode(feed) * 0x9E3779B97F4A7C15L + hashCode(symbol)) * 0xD6E8FEB86659FD93L;
        return (int) (both >>> 32);
    }

    private static int hashCode(CharSequence label) {
        if (label instanceof String string) {
            return string.hashCode();
        }
        int hash = 0;
        for (int i = 0, length = label.length(); i < length; i++) {
            hash = 31 * hash + label.charAt(i);
        }
        return hash;
    }

    @Nullable
    InternedKey find(CharSequence feed, CharSequence symbol) {
        int hash = lookupHash(feed, symbol);
        Table current = table;
        InternedKey[] slots = current.slots;
        for (int i = current.home(hash, feed, symbol); ; i++) {
            InternedKey key = (InternedKey) SLOT.getAcquire(slots, i & (slots.length - 1));
            if (key == null) {
                return null;
            }
            if (key.lookupHash == hash && key.isLabelled() && same(key.symbol(), symbol) && same(key.feed(), feed)) {
                return key;
            }
        }
    }

    private static boolean same(String label, CharSequence other) {
        return other instanceof String string ? label.equals(string) : label.contentEquals(other);
    }

    /** Does all the allocating that a key needs, and changes nothing that a reader would notice. */
    void makeRoomFor(InternedKey key) {
        if (table.seed == UNSEEDED && table.probe(key, null, TOMBSTONE) > LONGEST_PROBE) {
            rebuild(new SplittableRandom().nextLong() | 1);
        } else if (used >= table.slots.length / 2) {
            rebuild(table.seed);
        }
    }

    /** Follows {@link #makeRoomFor}. */
    void add(InternedKey key) {
        int slot = table.freeSlot(key);
        used += table.slots[slot] == null ? 1 : 0;
        store(slot, key);
        live++;
    }

    void remove(InternedKey key) {
        store(table.slot(key, table.probe(key, key, key)), TOMBSTONE);
        live--;
    }

    /** The caller is the writer. */
    List<InternedKey> all() {
        return Arrays.stream(table.slots)
                .filter(key -> key != null && key.isLabelled())
                .toList();
    }

    private void store(int slot, InternedKey key) {
        SLOT.setRelease(table.slots, slot, key);
    }

    private void rebuild(long seed) {
        int size = Math.max(MIN_SLOTS, BitUtil.findNextPositivePowerOfTwo(live * 3));
        Table fresh = new Table(new InternedKey[size], seed);
        for (InternedKey key : table.slots) {
            if (key != null && key.isLabelled()) {
                fresh.slots[fresh.freeSlot(key)] = key;
            }
        }
        table = fresh;
        used = live;
    }
}
