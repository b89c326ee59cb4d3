package io.awp.internal.ring;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Works out CRC32Cs of payloads in place. The JDK reads between a buffer's position and limit, so it keeps buffers of
 * its own.
 */
final class Checksum {
    private final CRC32C crc = new CRC32C();

    /** Conflated frames lie in many slabs. A ring that has been replaced is soon forgotten. */
    private final Map<Ring, ByteBuffer> windows = new WeakHashMap<>();

    private @Nullable Ring lastRing;
    private @Nullable ByteBuffer lastWindow;

    int of(Ring ring, int offset, int length) {
        ByteBuffer window = lastWindow;
        if (window == null || ring != lastRing) {
            window = windows.computeIfAbsent(ring, key -> key.buffer().duplicate());
            lastRing = ring;
            lastWindow = window;
        }
        crc.reset();
        crc.update(window.limit(offset + length).position(offset));
        return (int) crc.getValue();
    }
}
