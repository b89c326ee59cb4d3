package io.awp.internal.playback;

import io.awp.internal.pool.PoolBuilder;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.RunDirectory;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.ring.RingMemory;
import io.awp.journal.JournalException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of one run, and what its own file says of it. */
final class RunFiles {
    private static final Pattern NUMBERED =
            Pattern.compile("([a-z]+)-([0-9]{4})-([0-9]{8}|[1-9][0-9]{8,17})" + Pattern.quote(FileHeader.SUFFIX));

    final Path directory;
    final String poolName;
    final Instant startedAt;
    final int status;
    final int shards;
    final int broadcastShards;
    final int ringBytes;

    private final long run;
    private final int version;

    /** The numbers that each shard's files of each kind have. */
    private final Map<Series, LongSummaryStatistics> numbers = new HashMap<>();

    private record Series(String prefix, int shard) {}

    /** The numbers of a series' first and last files. The first is the greater if it has none. */
    record Range(long first, long last) {}

    RunFiles(Path directory) {
        this.directory = directory;
        RecordFile file = new RecordFile(findRunFile(directory), FileHeader.Kind.RUN, 0, 0);
        if (!file.read(FileHeader.BYTES, file.size) || file.type() != RecordType.RUN) {
            throw file.damage(FileHeader.BYTES, "the run's record is damaged");
        }
        this.run = file.run;
        this.version = file.version;
        this.status = file.status;
        this.startedAt = Instant.ofEpochMilli(file.value());
        this.shards = file.bodyInt(RunFormat.SHARDS_OFFSET);
        this.broadcastShards = file.bodyInt(RunFormat.BROADCAST_SHARDS_OFFSET);
        this.ringBytes = file.bodyInt(RunFormat.RING_BYTES_OFFSET);
        this.poolName = file.bodyText(RunFormat.NAME_OFFSET);
        file.require(
                broadcastShards >= 0
                        && broadcastShards < shards
                        && shards <= PoolBuilder.MAX_WORKERS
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
        String problem;
        try {
            if (!Files.isDirectory(directory)) {
                problem = Files.exists(directory)
                        ? "this is a file; name the directory that the pool recorded to"
                        : "there is no such directory";
            } else if (RunDirectory.isInUse(directory)) {
                problem = "a pool still records here; shut it down first";
            } else if (!Files.exists(file)) {
                problem = "there is no " + file.getFileName() + ", so this is no recording, or its pool never started";
            } else {
                return file;
            }
        } catch (IOException e) {
            throw RecordFile.unreadable(directory, e);
        }
        throw new JournalException(directory, -1, problem, null);
    }

    private void count(Path file) {
        Matcher name = NUMBERED.matcher(String.valueOf(file.getFileName()));
        if (name.matches()) {
            numbers.computeIfAbsent(
                            new Series(name.group(1), Integer.parseInt(name.group(2))),
                            series -> new LongSummaryStatistics())
                    .accept(Long.parseLong(name.group(3)));
        }
    }

    Range range(FileHeader.Kind kind, int shard) {
        LongSummaryStatistics found = numbers.get(new Series(kind.prefix, shard));
        return found == null ? new Range(0, -1) : new Range(found.getMin(), found.getMax());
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

    boolean has(int statusBit) {
        return (status & statusBit) != 0;
    }
}
