package io.awp.internal.playback;

import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RunFormat;
import io.awp.journal.JournalException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * Which of a shard's segments hold records. Opening checks each one's header.
 *
 * @param last less than {@code first} if none does
 * @param cutOff whether the segment after the last was in use, and is cut off inside its header
 */
public record Segments(RunFiles files, int shard, long first, long last, boolean cutOff) {
    /** Stands for all of a shard's segments, with those that its pool has yet to write. */
    static Segments followed(RunFiles files, int shard) {
        return new Segments(files, shard, 0, Long.MAX_VALUE, false);
    }

    boolean isFollowed() {
        return last == Long.MAX_VALUE;
    }

    public static Segments of(RunFiles files, int shard) {
        RunFiles.Range range = files.range(FileHeader.Kind.SEGMENT, shard);
        long last = range.first() - 1;
        boolean continued = true;
        for (long number = range.first(); number <= Math.max(range.first(), range.last()); number++) {
            // Only a spare can follow the last segment.
            if (number >= range.last() - 1
                    && isCutInHeader(files, shard, number)
                    && isLast(files, shard, number, range)) {
                return new Segments(files, shard, range.first(), last, continued);
            }
            RecordFile file = files.open(FileHeader.Kind.SEGMENT, shard, number);
            if (RunFormat.endOf(file.status()) > FileHeader.BYTES) {
                last = number;
                continued = (file.status() & RunFormat.CONTINUED) != 0;
            }
        }
        if (continued) {
            Path missing = files.path(FileHeader.Kind.SEGMENT, shard, last + 1);
            throw new JournalException(
                    missing, -1, "the journal goes on in this file, which is missing or empty", null);
        }
        return new Segments(files, shard, range.first(), last, false);
    }

    private static boolean isLast(RunFiles files, int shard, long number, RunFiles.Range range) {
        return number == range.last()
                || RunFormat.endOf(files.open(FileHeader.Kind.SEGMENT, shard, number + 1)
                                .status())
                        <= FileHeader.BYTES;
    }

    /** A short file that does not begin as ours do is foreign, not torn. */
    private static boolean isCutInHeader(RunFiles files, int shard, long number) {
        Path path = files.path(FileHeader.Kind.SEGMENT, shard, number);
        try {
            if (!Files.isRegularFile(path) || Files.size(path) >= FileHeader.BYTES) {
                return false;
            }
            byte[] start = Files.readAllBytes(path);
            return IntStream.range(0, Math.min(start.length, Long.BYTES))
                    .allMatch(i -> start[i] == (byte) (FileHeader.MAGIC >>> (Byte.SIZE * i)));
        } catch (IOException e) {
            throw RecordFile.unreadable(path, e);
        }
    }

    RecordFile open(long number) {
        if (!isFollowed()) {
            return files.open(FileHeader.Kind.SEGMENT, shard, number);
        }
        Path path = files.path(FileHeader.Kind.SEGMENT, shard, number);
        for (int attempt = 0; ; attempt++) {
            try {
                RecordFile file = files.open(FileHeader.Kind.SEGMENT, shard, number);
                file.follow();
                return file;
            } catch (JournalException e) {
                // A read may have met a store to the status, or the cut at the end of a run.
                if (!Files.exists(path) || attempt == 2) {
                    throw Files.exists(path) ? e : RecordFile.overtaken(path);
                }
            }
        }
    }
}
