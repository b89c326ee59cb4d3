package io.awp.internal.playback;

import io.awp.internal.config.PoolConfig;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.Owner;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.recording.SnapshotFile;
import io.awp.internal.ring.RingMemory;
import io.awp.journal.JournalException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of one run, and what its own file says of it. */
public final class RunFiles {
    private static final Pattern NUMBERED =
            Pattern.compile("([a-z]+)-([0-9]{4})-([0-9]{8}|[1-9][0-9]{8,17})" + Pattern.quote(FileHeader.SUFFIX));

    final Path directory;
    public final String poolName;
    public final Instant startedAt;
    public final int shards;
    public final int ringBytes;
    final int broadcastShards;
    final long run;
    final int version;
    private final int status;

    /** Whether a process that had not ended may have left more than the files hold, as they were copied or not on disk. */
    final boolean mayBeIncomplete;

    /** The numbers that each shard's files of each kind have. */
    private final Map<Series, NavigableSet<Long>> numbers = new HashMap<>();

    private record Series(String prefix, int shard) {}

    /** The numbers of a series' first and last files. The first is the greater if it has none. */
    record Range(long first, long last) {}

    /** Opens a directory that no pool uses. */
    public static RunFiles ofEndedRun(Path directory) {
        try {
            if (Owner.isLive(directory)) {
                throw new JournalException(
                        directory, -1, "a pool still records here; shut it down first, or follow its journal", null);
            }
            return new RunFiles(directory, Owner.hasMoved(directory));
        } catch (IOException e) {
            throw RecordFile.unreadable(directory, e);
        }
    }

    RunFiles(Path directory, boolean moved) {
        this.directory = directory;
        RecordFile file = new RecordFile(findRunFile(directory), FileHeader.Kind.RUN, 0, 0);
        if (!file.read(FileHeader.BYTES, file.size) || file.type() != RecordType.RUN) {
            throw file.damage(FileHeader.BYTES, "the run's record is damaged");
        }
        this.run = file.run;
        this.version = file.version;
        this.status = file.status();
        this.mayBeIncomplete = moved && !has(RunFormat.ENDED);
        file.require(file.value() >= 0 && file.value() < Long.MAX_VALUE / 2_000_000, "no run can have started then");
        this.startedAt = Instant.ofEpochMilli(file.value()).plusNanos(file.place() % 1_000_000);
        this.shards = file.bodyInt(RunFormat.SHARDS_OFFSET);
        this.broadcastShards = file.bodyInt(RunFormat.BROADCAST_SHARDS_OFFSET);
        this.ringBytes = file.bodyInt(RunFormat.RING_BYTES_OFFSET);
        this.poolName = file.bodyText(RunFormat.NAME_OFFSET);
        file.require(
                broadcastShards >= 0
                        && broadcastShards < shards
                        && shards <= PoolConfig.MAX_WORKERS
                        && RingMemory.isCapacity(ringBytes),
                "no pool has the settings in the run's record");
        try (Stream<Path> files = Files.list(directory)) {
            files.forEach(this::count);
        } catch (IOException e) {
            throw RecordFile.unreadable(directory, e);
        }
    }

    private static Path findRunFile(Path directory) {
        Path file = directory.resolve(FileHeader.Kind.RUN.fileName());
        if (Files.exists(file)) {
            return file;
        }
        String problem = Files.isDirectory(directory)
                ? "there is no " + file.getFileName() + ", so this is no recording, or its pool never started"
                : Files.exists(directory)
                        ? "this is a file; name the directory that the pool recorded to"
                        : "there is no such directory";
        throw new JournalException(directory, -1, problem, null);
    }

    private void count(Path file) {
        Matcher name = NUMBERED.matcher(String.valueOf(file.getFileName()));
        if (name.matches()) {
            numbers.computeIfAbsent(
                            new Series(name.group(1), Integer.parseInt(name.group(2))), series -> new TreeSet<>())
                    .add(Long.parseLong(name.group(3)));
        }
    }

    NavigableSet<Long> numbers(FileHeader.Kind kind, int shard) {
        return numbers.getOrDefault(new Series(kind.prefix, shard), Collections.emptyNavigableSet());
    }

    Range range(FileHeader.Kind kind, int shard) {
        NavigableSet<Long> found = numbers(kind, shard);
        return found.isEmpty() ? new Range(0, -1) : new Range(found.first(), found.last());
    }

    /** Returns the times of a shard's sound snapshots, the oldest first. */
    public List<Instant> snapshotTimes(int shard) {
        return numbers(FileHeader.Kind.SNAPSHOT, shard).stream()
                .flatMap(number -> Stream.ofNullable(snapshot(shard, number)))
                .map(summary -> startedAt.plusNanos(summary.time()))
                .toList();
    }

    /** Returns null unless the snapshot is sound. */
    SnapshotFile.@Nullable Summary snapshot(int shard, long number) {
        try {
            Path path = open(FileHeader.Kind.SNAPSHOT, shard, number).path;
            return SnapshotFile.isSound(path) ? SnapshotFile.summary(path) : null;
        } catch (IOException | JournalException e) {
            return null;
        }
    }

    /** Throws if the file of keys is missing or foreign. */
    public void requireKeys() {
        open(FileHeader.Kind.KEYS, 0, 0);
    }

    Path path(FileHeader.Kind kind, int shard, long number) {
        return directory.resolve(kind == FileHeader.Kind.KEYS ? kind.fileName() : kind.fileName(shard, number));
    }

    RecordFile open(FileHeader.Kind kind, int shard, long number) {
        RecordFile file = new RecordFile(path(kind, shard, number), kind, shard, number);
        if (file.run != run || file.version != version) {
            throw file.damage(FileHeader.RUN_OFFSET, "the file belongs to another run");
        }
        return file;
    }

    public boolean has(int statusBit) {
        return (status & statusBit) != 0;
    }
}
