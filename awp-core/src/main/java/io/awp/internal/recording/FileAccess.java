package io.awp.internal.recording;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** File operations that the caller's interrupt does not spoil. An interrupt closes a channel, so each opens its own. */
public final class FileAccess {
    /** Work on an open file, which can be done again from its start. */
    public interface Operation<T> {
        T run(FileChannel channel) throws IOException;
    }

    private FileAccess() {}

    /** The caller keeps its interrupt flag. */
    public static <T> T open(Path file, Operation<T> operation, OpenOption... options) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                interrupted |= Thread.interrupted();
                try (FileChannel channel = FileChannel.open(file, options)) {
                    return operation.run(channel);
                } catch (ClosedByInterruptException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Fills a buffer's remaining bytes from an offset of a file. */
    public static void read(Path file, long offset, ByteBuffer target) throws IOException {
        open(file, channel -> {
            for (ByteBuffer rest = target.slice(); rest.hasRemaining(); ) {
                if (channel.read(rest, offset + rest.position()) < 0) {
                    throw new EOFException("the file ends early");
                }
            }
            return true;
        });
    }

    static void write(Path file, long offset, ByteBuffer source) throws IOException {
        open(file, channel -> write(channel, offset, source), StandardOpenOption.WRITE);
    }

    static boolean write(FileChannel channel, long offset, ByteBuffer source) throws IOException {
        for (ByteBuffer rest = source.slice(); rest.hasRemaining(); ) {
            channel.write(rest, offset + rest.position());
        }
        return true;
    }

    static void truncate(Path file, long size) throws IOException {
        open(file, channel -> channel.truncate(size), StandardOpenOption.WRITE);
    }

    /** Returns once a file, or a directory's list of names, is on disk. */
    static void force(Path file) throws IOException {
        open(file, channel -> {
            channel.force(true);
            return true;
        });
    }

    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }
}
