package io.awp.internal.routing;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds a key by two {@link CharSequence}s with no lock and no allocation, which no ready-made map does.
 *
 * <p>It is open addressing with one writer at a time. Keys are stored with release and loaded with acquire. A removal
 * leaves a tombstone, so that no entry moves under a reader; when half the slots are used, the live keys move to a new
 * array, and readers of the old one finish there.
 */
final class LabelIndex {
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(InternedKey[].class);
    private static final InternedKey TOMBSTONE = new InternedKey(new Object(), "", "", 0, 0, false);
    private static final int MIN_SLOTS = 64;

    private volatile InternedKey[] slots = new InternedKey[MIN_SLOTS];
    private int live;
    private int used;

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
        InternedKey[] table = slots;
        for (int i = hash; ; i++) {
            InternedKey key = (InternedKey) SLOT.getAcquire(table, i & (table.length - 1));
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

    void add(InternedKey key) {
        if (used >= slots.length / 2) {
            rebuild();
        }
        insert(slots, key);
        live++;
        used++;
    }

    void remove(InternedKey key) {
        InternedKey[] table = slots;
        SLOT.setRelease(table, probe(table, key.lookupHash, key), TOMBSTONE);
        live--;
    }

    private void rebuild() {
        InternedKey[] table = new InternedKey[Math.max(MIN_SLOTS, BitUtil.findNextPositivePowerOfTwo(live * 3))];
        for (InternedKey key : slots) {
            if (key != null && key.isLabelled()) {
                insert(table, key);
            }
        }
        slots = table;
        used = live;
    }

    private static void insert(InternedKey[] table, InternedKey key) {
        SLOT.setRelease(table, probe(table, key.lookupHash, null), key);
    }

    private static int probe(InternedKey[] table, int hash, @Nullable InternedKey wanted) {
        int slot = hash & (table.length - 1);
        while (table[slot] != wanted) {
            slot = (slot + 1) & (table.length - 1);
        }
        return slot;
    }
}
