package io.awp.internal.routing;

/** The routing hash. It encodes UTF-8 as it goes, and agrees with {@code String.getBytes} on lone surrogates. */
public final class Fnv1a {
    private static final long OFFSET_BASIS = 0xcbf29ce484222325L;
    private static final long PRIME = 0x100000001b3L;
    private static final int SEPARATOR = 0x1F;

    private Fnv1a() {}

    public static long hash(CharSequence feed, CharSequence symbol) {
        return add(step(add(OFFSET_BASIS, feed), SEPARATOR), symbol);
    }

    private static long add(long seed, CharSequence label) {
        long hash = seed;
        for (int i = 0, length = label.length(); i < length; i++) {
            char c = label.charAt(i);
            if (c < 0x80) {
                hash = step(hash, c);
            } else {
                int codePoint = Character.codePointAt(label, i);
                hash = addWide(hash, codePoint);
                i += Character.charCount(codePoint) - 1;
            }
        }
        return hash;
    }

    private static long addWide(long seed, int codePoint) {
        if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
            return step(seed, '?');
        }
        int continuations = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
        long hash = step(seed, (0xFF80 >> continuations) | (codePoint >> (6 * continuations)));
        for (int shift = 6 * (continuations - 1); shift >= 0; shift -= 6) {
            hash = step(hash, 0x80 | ((codePoint >> shift) & 0x3F));
        }
        return hash;
    }

    private static long step(long hash, int octet) {
        return (hash ^ (octet & 0xFF)) * PRIME;
    }
}
