package io.awp.internal.recording;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The file by which a pool holds its directory. It is locked, which other containers can see. A process loses such a lock
 * whenever it closes any handle of the file, as when it copies its own directory. So the file also names the process, and the
 * pool is live if either says so.
 *
 * <p>It names the <i>place</i> as well: the machine's boot and the file's inode. Anywhere else, the run's files have been copied
 * or have been through a reboot, and may not be as their process left them.
 */
public final class Owner {
    public static final String FILE = "owner";

    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
    private static final long LOCK_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Two JVMs may work a process's start out differently, by this much. */
    private static final long START_TOLERANCE_MILLIS = 2_000;

    /** The keys of the files that this JVM holds. It never opens those a second time. */
    private static final Set<Object> HELD = new HashSet<>();

    private final Path file;
    private final Object fileKey;
    private final FileChannel channel;
    private String place;

    /** What the file says. The process is 0 once it has let go. */
    private record Note(long process, long startMillis, String place) {
        static Note parse(ByteBuffer bytes) {
            Matcher line = Pattern.compile("(\\d{1,18}) (\\d{1,18}) (\\S+)\\s*")
                    .matcher(StandardCharsets.US_ASCII.decode(bytes));
            return line.matches()
                    ? new Note(Long.parseLong(line.group(1)), Long.parseLong(line.group(2)), line.group(3))
                    : new Note(0, 0, "unknown");
        }

        static Note read(FileChannel channel) throws IOException {
            ByteBuffer bytes = ByteBuffer.allocate(FileHeader.BYTES);
            channel.read(bytes, 0);
            return parse(bytes.flip());
        }

        /** A process that has died, and that its parent has yet to collect, has no command. */
        boolean isLive(Path file) throws IOException {
            return process != 0
                    && place.equals(placeOf(file))
                    && ProcessHandle.of(process)
                            .map(ProcessHandle::info)
                            .filter(info -> info.commandLine().isPresent())
                            .flatMap(ProcessHandle.Info::startInstant)
                            .filter(start -> Math.abs(start.toEpochMilli() - startMillis) < START_TOLERANCE_MILLIS)
                            .isPresent();
        }
    }

    private Owner(Path file, FileChannel channel, String place) throws IOException {
        this.file = file;
        this.fileKey = keyOf(file);
        this.channel = channel;
        this.place = place;
    }

    /** Takes a directory, or throws if it is in use. The place stays as it was until {@link #settle}. */
    public static Owner take(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        synchronized (HELD) {
            if (isLive(directory)) {
                throw new IOException("it is in use by another pool");
            }
            boolean isNew = !Files.exists(file);
            boolean interrupted = Thread.interrupted();
            FileChannel channel = FileChannel.open(
                    file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
            try {
                lock(channel);
                Owner owner = new Owner(
                        file,
                        channel,
                        isNew ? placeOf(file) : Note.read(channel).place());
                owner.write(ProcessHandle.current().pid());
                HELD.add(owner.fileKey);
                return owner;
            } catch (IOException | RuntimeException | Error e) {
                channel.close();
                throw e;
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    /** A process that only looks holds the lock for a moment. */
    private static void lock(FileChannel channel) throws IOException {
        for (long began = System.nanoTime(); channel.tryLock() == null; Thread.yield()) {
            if (System.nanoTime() - began > LOCK_PATIENCE_NANOS) {
                throw new IOException("it is in use by another pool");
            }
        }
    }

    private void write(long process) throws IOException {
        long start = ProcessHandle.current()
                .info()
                .startInstant()
                .map(Instant::toEpochMilli)
                .orElse(0L);
        String line = String.format(Locale.ROOT, "%-127s\n", process + " " + start + " " + place);
        boolean interrupted = Thread.interrupted();
        FileAccess.write(channel, 0, StandardCharsets.US_ASCII.encode(line));
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether the run's files have been copied, or through a reboot, since a pool last used them. */
    boolean hasMoved() throws IOException {
        return !place.equals(placeOf(file));
    }

    /** Notes that the files have been checked here. */
    void settle() throws IOException {
        place = placeOf(file);
        write(ProcessHandle.current().pid());
    }

    /** Whether the file is still where it was taken. */
    boolean isInPlace() throws IOException {
        return Files.exists(file) && fileKey.equals(keyOf(file));
    }

    public void release() throws IOException {
        synchronized (HELD) {
            try (channel) {
                if (channel.isOpen()) {
                    HELD.remove(fileKey);
                    write(0);
                }
            }
        }
    }

    /** Whether a pool of any process records to a directory. */
    public static boolean isLive(Path directory) throws IOException {
        // A pool of release 0.2.0 locks its file of keys instead.
        Path file = directory.resolve(Files.exists(directory.resolve(FILE)) ? FILE : FileHeader.Kind.KEYS.fileName());
        synchronized (HELD) {
            try {
                return Files.isRegularFile(file)
                        && (HELD.contains(keyOf(file))
                                || FileAccess.open(
                                        file,
                                        channel -> channel.tryLock(0, Long.MAX_VALUE, true) == null
                                                || Note.read(channel).isLive(file)));
            } catch (OverlappingFileLockException e) {
                // Another class loader's copy of this class holds it.
                return true;
            }
        }
    }

    /** Does {@link #hasMoved()} for a directory that is not live. Deleting the file vouches for the others. */
    public static boolean hasMoved(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        return Files.exists(file) && !FileAccess.open(file, Note::read).place().equals(placeOf(file));
    }

    private static Object keyOf(Path file) throws IOException {
        return Objects.requireNonNullElse(
                Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file.toAbsolutePath());
    }

    private static String placeOf(Path file) throws IOException {
        String boot = Files.isReadable(BOOT_ID) ? Files.readString(BOOT_ID).strip() : "";
        return boot + "/" + Files.getAttribute(file, "unix:ino");
    }
}
