package io.awp.examples.demo;

import java.util.zip.CRC32C;

/** What one thread saw of one key, in constant space. */
final class Tally {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private final CRC32C crc = new CRC32C();
    private long frames;
    private long bytes;
    private int largest;
    private long contentDigest;
    private long orderDigest;

    void add(byte[] source, int offset, int length) {
        crc.reset();
        crc.update(source, offset, length);
        long fingerprint = mix(((long) length << 32) | crc.getValue());
        frames++;
        bytes += length;
        largest = Math.max(largest, length);
        contentDigest += fingerprint;
        orderDigest = mix(orderDigest + fingerprint);
    }

    /** A CRC is linear, so unmixed changes to two payloads could cancel out. */
    private static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * ODD;
        return (mixed ^ (mixed >>> 29)) * ODD;
    }

    long frames() {
        return frames;
    }

    long bytes() {
        return bytes;
    }

    int largest() {
        return largest;
    }

    /** Returns a digest of the payloads in any order. Those of several workers add up to that of all their frames. */
    long contentDigest() {
        return contentDigest;
    }

    /** Returns a digest of the payloads in the order of {@link #add}. */
    long orderDigest() {
        return orderDigest;
    }
}
