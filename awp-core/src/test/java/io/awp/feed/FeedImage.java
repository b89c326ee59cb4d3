package io.awp.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** A feed's file as a writer that has ended leaves it, made from the documented format alone. */
final class FeedImage {
    static final int LABELS = 4096;
    static final int RING = LABELS + (1 << 20);
    static final int CAPACITY = 1 << 15;

    final ByteBuffer bytes = ByteBuffer.allocate(RING + CAPACITY + 8).order(ByteOrder.LITTLE_ENDIAN);

    /** Where each record starts in the file. */
    final List<Integer> records = new ArrayList<>();

    private int tail;

    FeedImage(String feed, int frames) {
        byte[] mark = "\1AWPFEED".getBytes(UTF_8);
        bytes.put(0, mark).putLong(8, CAPACITY).putLong(16, 1).put(RING + CAPACITY, mark);
        for (int key = 0; key < Checker.KEYS; key++) {
            name(key, feed, Integer.toString(key));
        }
        for (int i = 0; i < frames; i++) {
            add(i % Checker.KEYS, Checker.payload(i));
        }
    }

    void name(int key, String feed, String symbol) {
        bytes.position(LABELS + 16 * key)
                .putShort((short) (feed.length() + 1))
                .putShort((short) (symbol.length() + 1))
                .put((feed + symbol).getBytes(UTF_8));
    }

    void add(int key, byte[] payload) {
        records.add(RING + tail);
        bytes.position(RING + tail)
                .putLong((long) tail << 32 | 1 << 30 | payload.length)
                .putLong(key)
                .put(payload);
        tail += (16 + payload.length + 15) & -16;
    }

    /** Leaves the unused labels as a hole. */
    Path writeTo(Path directory, String name) throws IOException {
        Path draft = directory.resolve(name + ".new");
        try (FileChannel file = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            file.write(bytes.slice(0, 2 * LABELS), 0);
            file.write(bytes.slice(RING, CAPACITY + 8), RING);
        }
        return Files.move(draft, directory.resolve(name + ".feed"));
    }
}
