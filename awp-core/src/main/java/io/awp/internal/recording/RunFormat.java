package io.awp.internal.recording;

import io.awp.internal.config.PoolConfig;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoField;

/** The parts of the format that belong to one kind of file. */
public final class RunFormat {
    // The status of the run.
    public static final int ENDED = 1;
    public static final int CLEAN = 2;
    public static final int RECORDING_FAILED = 4;
    public static final int WENT_ON_UNRECORDED = 8;

    public static final int STARTED = 16;
    public static final int RESUMES = 32;

    // The run's record has the start in epoch milliseconds as its value, the nanoseconds beyond as its place, and this
    // body.

    public static final int SHARDS_OFFSET = 0;
    public static final int BROADCAST_SHARDS_OFFSET = 4;
    public static final int RING_BYTES_OFFSET = 8;
    public static final int NAME_OFFSET = 12;

    // A segment's status is the end of its records, plus these bits.
    public static final int CALL_RUNNING = 1;
    public static final int CONTINUED = 2;

    /** The records in the file of keys begin at multiples of this, with zeroes between them. */
    public static final int KEY_BLOCK = 64;

    /** A key's value has its shard in so many bits, and in the file of keys a count of retirements above those. */
    public static final int SHARD_BITS = 16;

    // The body of a checkpoint or a place. Version 1 has only the first field.
    public static final int TAKES_OFFSET = 0;
    public static final int TIME_OFFSET = 8;
    public static final int RETIREMENTS_OFFSET = 16;
    public static final int GENERATION_OFFSET = 24;
    public static final int PLACE_BYTES = 32;

    /** The slabs of each process of a run have numbers of their own, from a multiple of this. */
    public static final long SLABS_PER_GENERATION = 100_000;

    private RunFormat() {}

    /** Joins a segment's number and an offset there into one number, which grows along the journal. */
    public static long location(long segment, long offset) {
        return segment << 31 | offset;
    }

    public static long segmentOf(long location) {
        return location >>> 31;
    }

    public static int endOf(int segmentStatus) {
        return segmentStatus & -Records.ALIGNMENT;
    }

    static MappedFile createRunFile(RunDirectory directory, PoolConfig config, int status, Instant start)
            throws IOException {
        int body = NAME_OFFSET + config.name().length() * Character.BYTES;
        int size = FileHeader.BYTES + Records.align(Records.BODY_OFFSET + body);
        return directory.create(directory.header(FileHeader.Kind.RUN, 0, 0, 0), status, size, bytes -> {
            int at = FileHeader.BYTES + Records.BODY_OFFSET;
            bytes.putInt(at + SHARDS_OFFSET, config.layout().shards())
                    .putInt(at + BROADCAST_SHARDS_OFFSET, config.layout().broadcastWorkers())
                    .putInt(at + RING_BYTES_OFFSET, config.rings().capacity());
            Records records = new Records(bytes);
            records.putChars(at + NAME_OFFSET, config.name());
            records.put(
                    FileHeader.BYTES,
                    RecordType.RUN,
                    0,
                    Records.NO_KEY,
                    start.toEpochMilli(),
                    start.getLong(ChronoField.NANO_OF_SECOND) % 1_000_000,
                    body);
        });
    }
}
