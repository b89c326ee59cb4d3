package io.awp.internal.recording;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The directory of one run. Each file gets its name only once it is complete, so a death leaves no half-made one behind. */
public final class RunDirectory {
    static final String UNFINISHED = ".tmp";

    private static final String WARM_UP = "warm-up";
    private static final ByteBuffer ZEROES = ByteBuffer.allocateDirect(64 * 1024);

    final Path path;
    final Owner owner;
    private long run = ThreadLocalRandom.current().nextLong();
    private @Nullable FileStore fileStore;

    private RunDirectory(Path path, Owner owner) {
        this.path = path;
        this.owner = owner;
    }

    /** Makes the directory if need be, takes it, and deletes what an earlier start has left unfinished. */
    static RunDirectory claim(Path directory, boolean resumes) throws IOException {
        Path path = directory.toAbsolutePath();
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new IOException("it is a file, not a directory");
        }
        if (!Files.isDirectory(path)) {
            Files.createDirectories(path);
        }
        if (!resumes && !Owner.isLive(path) && holdsRun(path)) {
            throw earlierRun();
        }
        RunDirectory claimed = new RunDirectory(path, Owner.take(path));
        try {
            boolean holdsRun = holdsRun(path);
            if (holdsRun && !resumes) {
                throw earlierRun();
            }
            tidy(path, !holdsRun);
            return claimed;
        } catch (IOException | RuntimeException | Error e) {
            claimed.owner.release();
            throw e;
        }
    }

    private static IOException earlierRun() {
        return new IOException(
                "it holds an earlier run, which is never overwritten; move that, or name a new directory");
    }

    /** Takes a new directory for a warm-up, inside one that the run after it could take. */
    static RunDirectory claimScratchIn(Path directory, boolean resumes) throws IOException {
        RunDirectory outer = claim(directory, resumes);
        try {
            return claim(Files.createTempDirectory(outer.path, WARM_UP), false);
        } finally {
            outer.owner.release();
        }
    }

    /** Whether it holds more than a start that never returned has left. In doubt, it does. */
    private static boolean holdsRun(Path path) throws IOException {
        Path runFile = path.resolve(FileHeader.Kind.RUN.fileName());
        if (Files.exists(runFile)) {
            int status = statusOf(runFile);
            if (status < 0 || (status & RunFormat.STARTED) != 0) {
                return true;
            }
        }
        for (Path file : FileAccess.list(path)) {
            String name = String.valueOf(file.getFileName());
            boolean isOurs = name.endsWith(FileHeader.SUFFIX);
            if (isOurs && name.startsWith(FileHeader.Kind.SNAPSHOT.prefix)) {
                return true;
            }
            if (isOurs && !Files.exists(runFile) && name.startsWith(FileHeader.Kind.SEGMENT.prefix)) {
                int status = statusOf(file);
                if (status < 0
                        || RunFormat.endOf(status) > FileHeader.BYTES + Records.BODY_OFFSET + RunFormat.PLACE_BYTES) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns -1 unless the file is sound and of this version. */
    private static int statusOf(Path file) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(FileHeader.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (Files.size(file) >= FileHeader.BYTES) {
            FileAccess.read(file, 0, header);
        }
        long word = header.getLong(FileHeader.STATUS_OFFSET);
        return header.getInt(FileHeader.VERSION_OFFSET) == FileHeader.VERSION
                        && word == FileHeader.statusWord((int) word)
                ? (int) word
                : -1;
    }

    /** The run's file goes last, so that a death on the way leaves the rest to be tidied again. */
    private static void tidy(Path path, boolean wholeRun) throws IOException {
        Path runFile = path.resolve(FileHeader.Kind.RUN.fileName());
        for (Path file : FileAccess.list(path)) {
            String name = String.valueOf(file.getFileName());
            if (name.matches(WARM_UP + "[0-9]+") && Files.isDirectory(file) && !Owner.isLive(file)) {
                deleteScratch(file);
            } else if (name.endsWith(FileHeader.SUFFIX + UNFINISHED)
                    || (wholeRun && FileHeader.isFileName(name) && !file.equals(runFile))) {
                Files.delete(file);
            }
        }
        if (wholeRun) {
            Files.deleteIfExists(runFile);
        }
    }

    static void deleteScratch(Path path) throws IOException {
        tidy(path, true);
        Files.deleteIfExists(path.resolve(Owner.FILE));
        Files.delete(path);
    }

    long run() {
        return run;
    }

    boolean holdsRun() throws IOException {
        return holdsRun(path);
    }

    /** Gives its new files the number that an earlier process's have. */
    void continueRun(long number) {
        run = number;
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

    Path pathOf(FileHeader.Kind kind, int shard, long number) {
        return path.resolve(header(kind, shard, 0, number).fileName());
    }

    /** Writes the whole file out, so that a full disk shows here, and not as a fault in a later store. */
    MappedFile create(FileHeader header, int status, int size, Consumer<ByteBuffer> content) throws IOException {
        Path unfinished = path.resolve(header.fileName() + UNFINISHED);
        try {
            FileAccess.open(
                    unfinished,
                    channel -> {
                        for (int at = 0; at < size; at += ZEROES.capacity()) {
                            FileAccess.write(channel, at, ZEROES.slice(0, Math.min(size - at, ZEROES.capacity())));
                        }
                        return true;
                    },
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            Mapping mapping = header.kind() == FileHeader.Kind.SEGMENT
                    ? Mapping.of(unfinished, FileChannel.MapMode.READ_WRITE)
                    : new Mapping(Mapping.forGood(unfinished, FileChannel.MapMode.READ_WRITE), () -> {});
            for (int page = 0; page < size; page += FileHeader.PAGE) {
                mapping.bytes().put(page, (byte) 0);
            }
            content.accept(mapping.bytes());
            return publish(unfinished, header, status, mapping);
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    /** Gives a file that nobody writes to any more a new header and name. Its pages stay in memory. */
    MappedFile recycle(MappedFile old, FileHeader header, int status) throws IOException {
        Path unfinished = path.resolve(old.header().fileName() + UNFINISHED);
        // An earlier attempt may have got this far.
        if (!Files.exists(unfinished)) {
            Files.move(old.path(), unfinished, StandardCopyOption.ATOMIC_MOVE);
        }
        return publish(unfinished, header, status, old.mapping());
    }

    /** The new number comes before all else, so a follower that still finds the old one has read only old bytes. */
    private MappedFile publish(Path unfinished, FileHeader header, int status, Mapping mapping) throws IOException {
        MappedFile file = new MappedFile(header, path.resolve(header.fileName()), mapping);
        mapping.bytes().putLong(FileHeader.NUMBER_OFFSET, -1);
        VarHandle.storeStoreFence();
        mapping.bytes().put(0, header.encode(status).array());
        Files.move(unfinished, file.path(), StandardCopyOption.ATOMIC_MOVE);
        return file;
    }

    /** Returns once all of the run's files are on disk, its own last. */
    void force() throws IOException {
        Path runFile = path.resolve(FileHeader.Kind.RUN.fileName());
        for (Path file : FileAccess.list(path)) {
            if (FileHeader.isFileName(String.valueOf(file.getFileName())) && !file.equals(runFile)) {
                FileAccess.force(file);
            }
        }
        FileAccess.force(runFile);
        FileAccess.force(path);
    }

    /** Deletes the run, and leaves the directory free for another. */
    void discard() throws IOException {
        try {
            tidy(path, true);
            Files.deleteIfExists(path.resolve(Owner.FILE));
        } finally {
            owner.release();
        }
    }
}
