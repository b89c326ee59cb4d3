package io.awp.testing;

import io.awp.Claim;
import io.awp.Payload;

/**
 * Distinct, self-checking payloads. The first eight bytes hold an id, and every later byte depends on the id, the
 * length and its own offset, so a torn, truncated or overwritten frame cannot pass for a good one.
 */
public final class Payloads {
    /** What {@link #idOf} gives for a damaged payload. */
    public static final long CORRUPT = -1;

    /** The shortest length that {@link #idOf} can check. */
    public static final int SMALL = 16;

    private Payloads() {}

    /** Returns the payload for an id, with a length of {@link #lengthFor}. */
    public static byte[] of(long id) {
        return of(id, lengthFor(id));
    }

    /** Returns the payload for an id at any length from 0. */
    public static byte[] of(long id, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = byteAt(id, length, i);
        }
        return bytes;
    }

    /** Returns a length from 16 to 215 that varies with the id, so that records take one to four cells. */
    public static int lengthFor(long id) {
        return SMALL + Math.floorMod(id * 37, 200);
    }

    /** Fills a whole claim with the payload for an id. */
    public static Claim write(Claim claim, long id) {
        return claim.putBytes(0, of(id, claim.length()), 0, claim.length());
    }

    /** Returns a payload's id, or {@link #CORRUPT} if any of its bytes is wrong. */
    public static long idOf(Payload payload) {
        if (payload.length() < SMALL) {
            return CORRUPT;
        }
        long id = payload.getLong(0);
        for (int i = Long.BYTES; i < payload.length(); i++) {
            if (payload.getByte(i) != byteAt(id, payload.length(), i)) {
                return CORRUPT;
            }
        }
        return id;
    }

    private static byte byteAt(long id, int length, int offset) {
        if (offset < Long.BYTES) {
            return (byte) (id >>> (Byte.SIZE * offset));
        }
        long mixed = ((id + 1) * 0x9E3779B97F4A7C15L + length * 8191L + offset) * 0xBF58476D1CE4E5B9L;
        return (byte) (mixed >>> 56);
    }
}
