package io.awp.internal.recording;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The directory of one run. Its file of keys is made first and stays locked, which keeps other runs and readers out. Each
 * other file gets its name only once it is complete, so a death leaves no half-made one behind.
 *
 * <p>It writes through {@link RandomAccessFile}, because an interrupt closes a channel.
 */
public final class RunDirectory {
    private static final String UNFINISHED = ".tmp";
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final long LOCK_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** This JVM's runs. Closing any handle of a file would drop the process's lock on it, so these are never probed. */
    private static final Set<Path> IN_USE = new HashSet<>();

    final Path path;
    final RandomAccessFile keyFile;
    private final long run = ThreadLocalRandom.current().nextLong();
    private final byte[] zeroes = new byte[CHUNK_BYTES];

    private @Nullable FileStore fileStore;

    private RunDirectory(Path path, RandomAccessFile keyFile) {
        this.path = path;
        this.keyFile = keyFile;
    }

    /** Makes the directory if need be, and takes it. */
    static RunDirectory claim(Path directory) throws IOException {
        Path path = make(directory);
        synchronized (IN_USE) {
            requireUnused(path);
            Path keys = path.resolve(FileHeader.Kind.KEYS.fileName());
            try {
                Files.createFile(keys);
            } catch (FileAlreadyExistsException e) {
                throw new IOException("it is in use by another pool", e);
            }
            RunDirectory claimed = new RunDirectory(path, new RandomAccessFile(keys.toFile(), "rw"));
            IN_USE.add(path);
            try {
                claimed.lock();
                claimed.keyFile.write(
                        claimed.header(FileHeader.Kind.KEYS, 0, 0, 0).encode(0).array());
                return claimed;
            } catch (IOException | RuntimeException | Error e) {
                claimed.discard();
                throw e;
            }
        }
    }

    /** Takes a new directory for a warm-up, inside one that the run after it could take. */
    static RunDirectory claimScratchIn(Path directory) throws IOException {
        Path path = make(directory);
        requireUnused(path);
        return claim(Files.createTempDirectory(path, "warm-up"));
    }

    private static Path make(Path directory) throws IOException {
        try {
            return Files.createDirectories(directory).toRealPath();
        } catch (FileAlreadyExistsException e) {
            throw new IOException("it is a file, not a directory", e);
        }
    }

    /** Another process holds the lock only for a moment, to see whether the directory is in use. */
    private void lock() throws IOException {
        long began = System.nanoTime();
        while (keyFile.getChannel().tryLock() == null) {
            if (System.nanoTime() - began > LOCK_PATIENCE_NANOS) {
                throw new IOException("another process keeps it locked");
            }
            Thread.yield();
        }
    }

    private static void requireUnused(Path path) throws IOException {
        if (isInUse(path)) {
            throw new IOException("it is in use by another pool");
        }
        if (!list(path, FileHeader.SUFFIX).isEmpty()) {
            throw new IOException(
                    "it holds an earlier run, which is never overwritten; move that, or name a new directory");
        }
    }

    /** Whether a pool of any process records to a directory, which must exist. */
    public static boolean isInUse(Path directory) throws IOException {
        Path keys = directory.resolve(FileHeader.Kind.KEYS.fileName());
        synchronized (IN_USE) {
            if (IN_USE.contains(directory.toRealPath())) {
                return true;
            }
            if (!Files.isRegularFile(keys)) {
                return false;
            }
            try (FileChannel channel = FileChannel.open(keys)) {
                return channel.tryLock(0, Long.MAX_VALUE, true) == null;
            }
        }
    }

    private static List<Path> list(Path directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    /** Finding it reads the table of mounts, so it is kept. One thread at a time may ask. */
    FileStore fileStore() throws IOException {
        if (fileStore == null) {
            fileStore = Files.getFileStore(path);
        }
        return fileStore;
    }

    FileHeader header(FileHeader.Kind kind, int shard, int unit, long number) {
        return new FileHeader(kind, run, shard, unit, number);
    }

    MappedFile create(FileHeader header, int status, int size) throws IOException {
        return create(header, status, size, bytes -> {});
    }

    /** Writes the whole file out, so that a full disk shows here, and not as a fault in a later store. */
    MappedFile create(FileHeader header, int status, int size, Consumer<ByteBuffer> content) throws IOException {
        Path unfinished = path.resolve(header.fileName() + UNFINISHED);
        try {
            try (RandomAccessFile file = new RandomAccessFile(unfinished.toFile(), "rw")) {
                for (int left = size; left > 0; left -= CHUNK_BYTES) {
                    file.write(zeroes, 0, Math.min(left, CHUNK_BYTES));
                }
            }
            ByteBuffer bytes = map(unfinished, FileChannel.MapMode.READ_WRITE, size);
            for (int page = 0; page < size; page += FileHeader.PAGE) {
                bytes.put(page, (byte) 0);
            }
            content.accept(bytes);
            return publish(unfinished, header, status, bytes);
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    /** Gives a file that nobody writes to any more a new header and name. Its pages stay in memory. */
    MappedFile recycle(MappedFile old, FileHeader header, int status) throws IOException {
        Path unfinished = path.resolve(old.header.fileName() + UNFINISHED);
        // An earlier attempt may have got this far.
        if (!Files.exists(unfinished)) {
            Files.move(old.path, unfinished, StandardCopyOption.ATOMIC_MOVE);
        }
        return publish(unfinished, header, status, old.bytes);
    }

    private MappedFile publish(Path unfinished, FileHeader header, int status, ByteBuffer bytes) throws IOException {
        MappedFile file = new MappedFile(header, path.resolve(header.fileName()), bytes);
        bytes.put(0, header.encode(status).array());
        Files.move(unfinished, file.path, StandardCopyOption.ATOMIC_MOVE);
        return file;
    }

    /** Maps the start of a file, little-endian. The caller keeps its interrupt flag. */
    public static ByteBuffer map(Path file, FileChannel.MapMode mode, int size) throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try (RandomAccessFile open =
                        new RandomAccessFile(file.toFile(), mode == FileChannel.MapMode.READ_ONLY ? "r" : "rw")) {
                    return open.getChannel().map(mode, 0, size).order(ByteOrder.LITTLE_ENDIAN);
                } catch (ClosedByInterruptException e) {
                    interrupted |= Thread.interrupted();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Lets readers in. */
    void release() throws IOException {
        synchronized (IN_USE) {
            try {
                keyFile.close();
            } finally {
                IN_USE.remove(path);
            }
        }
    }

    /** Deletes the run, and leaves the directory free for another. */
    void discard() throws IOException {
        try {
            for (Path file : list(path, FileHeader.SUFFIX)) {
                Files.delete(file);
            }
        } finally {
            release();
        }
    }
}
