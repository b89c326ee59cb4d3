package io.awp.stress;

import io.awp.Frame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;

/** The stress run's payload: a checksum of the rest, who sent it, its serial, its key's number, and random bytes. */
final class Message {
    static final int MIN_LENGTH = 16;

    private static final int PRODUCER = 4;
    private static final int SERIAL = 8;
    private static final int KEY = 12;

    private final ByteBuffer buffer;
    private final CRC32C checksum = new CRC32C();

    Message(int maxLength) {
        buffer = ByteBuffer.allocate(maxLength + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Returns an array that starts with the message, and is reused for the next. */
    byte[] write(int producer, int serial, int key, int length, SplittableRandom random) {
        for (int i = MIN_LENGTH; i < length; i += Long.BYTES) {
            buffer.putLong(i, random.nextLong());
        }
        buffer.putInt(PRODUCER, producer).putInt(SERIAL, serial).putInt(KEY, key);
        return buffer.putInt(0, sum(length)).array();
    }

    boolean isIntact(Frame frame) {
        int length = frame.length();
        if (length < MIN_LENGTH || length > buffer.capacity()) {
            return false;
        }
        frame.getBytes(0, buffer.array(), 0, length);
        return buffer.getInt(0) == sum(length);
    }

    private int sum(int length) {
        checksum.reset();
        checksum.update(buffer.array(), PRODUCER, length - PRODUCER);
        return (int) checksum.getValue();
    }

    static int producer(Frame frame) {
        return frame.getInt(PRODUCER);
    }

    static int serial(Frame frame) {
        return frame.getInt(SERIAL);
    }

    static int key(Frame frame) {
        return frame.getInt(KEY);
    }
}
