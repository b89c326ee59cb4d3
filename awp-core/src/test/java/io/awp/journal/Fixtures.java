package io.awp.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.awp.Frame;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** The committed recordings, and ways to change copies of them. Offsets are those of docs/journal-format.md. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
final class Fixtures {
    static final int FIRST_RECORD = 128;

    private Fixtures() {}

    /** Returns the directory of the run "died" or "clean" of version 1, or "resumed" of version 2. */
    static Path path(String run) {
        try {
            return Path.of(Objects.requireNonNull(Fixtures.class.getResource(
                                    (run.equals("resumed") ? "v2/" : "v1/") + run + "/run.awp"))
                            .toURI())
                    .resolveSibling("");
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }

    static Path copy(String run, Path target) throws IOException {
        Files.createDirectories(target);
        for (Path file : files(path(run))) {
            Files.copy(file, target.resolve(file.getFileName()));
        }
        return target;
    }

    static ByteBuffer read(Path file) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Returns the offsets of the records in a sound file. */
    static List<Integer> records(ByteBuffer file) {
        List<Integer> offsets = new ArrayList<>();
        int kind = file.getInt(12);
        int step = kind == 2 ? 64 : 8;
        for (int at = FIRST_RECORD; kind <= 3 && at < file.limit(); ) {
            int size = file.getInt(at + 4);
            if (size > 0) {
                offsets.add(at);
            }
            at += (Math.max(size, 1) + step - 1) & -step;
        }
        return offsets;
    }

    static void repairHeader(ByteBuffer file) {
        file.putInt(60, crc(file, 0, 60)).putInt(68, ~file.getInt(64));
    }

    /** Gives a record the checksum of whatever size it claims, if that lies within the file. */
    static void repairRecord(ByteBuffer file, int at) {
        int size = file.getInt(at + 4);
        if (size >= 8 && size <= file.limit() - at) {
            file.putInt(at, crc(file, at + 4, size - 4));
        }
    }

    private static int crc(ByteBuffer file, int from, int bytes) {
        CRC32C crc = new CRC32C();
        crc.update(file.array(), from, bytes);
        return (int) crc.getValue();
    }

    /** The fixtures' payloads are words, some padded with spaces. */
    static String describe(Frame frame) {
        return frame.sequence() + " " + frame.key() + " " + new String(frame.toByteArray(), US_ASCII).strip() + " "
                + frame.length() + " flags " + frame.flags();
    }

    /** Says all but what became of the call, which the records after it tell. */
    static String describe(RecordedCall call) {
        String sequence = call.sequence().isPresent() ? " " + call.sequence().getAsLong() : "";
        return call.kind()
                + call.frame()
                        .map(frame -> " " + describe(frame))
                        .orElseGet(() ->
                                sequence + call.key().map(key -> " " + key).orElse(""));
    }

    static List<String> calls(ShardJournal shard) {
        List<String> calls = new ArrayList<>();
        shard.calls().forEach(call -> calls.add(describe(call)));
        return calls;
    }
}
