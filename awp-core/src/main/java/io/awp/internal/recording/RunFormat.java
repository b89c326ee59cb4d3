package io.awp.internal.recording;

import io.awp.internal.config.PoolConfig;
import java.io.IOException;

/** The parts of the format that belong to one kind of file. */
public final class RunFormat {
    // The status of the run.
    public static final int ENDED = 1;
    public static final int CLEAN = 2;
    public static final int RECORDING_FAILED = 4;
    public static final int WENT_ON_UNRECORDED = 8;

    // The run's record has the start in epoch milliseconds as its value, and this body.
    public static final int SHARDS_OFFSET = 0;
    public static final int BROADCAST_SHARDS_OFFSET = 4;
    public static final int RING_BYTES_OFFSET = 8;
    public static final int NAME_OFFSET = 12;

    // A segment's status is the end of its records, plus these bits.
    public static final int CALL_RUNNING = 1;
    public static final int CONTINUED = 2;

    /** The records in the file of keys begin at multiples of this, with zeroes between them. */
    public static final int KEY_BLOCK = 64;

    private RunFormat() {}

    public static int endOf(int segmentStatus) {
        return segmentStatus & -Records.ALIGNMENT;
    }

    static MappedFile createRunFile(RunDirectory directory, PoolConfig config) throws IOException {
        int body = NAME_OFFSET + config.name().length() * Character.BYTES;
        int size = FileHeader.BYTES + Records.align(Records.BODY_OFFSET + body);
        return directory.create(directory.header(FileHeader.Kind.RUN, 0, 0, 0), 0, size, bytes -> {
            int at = FileHeader.BYTES + Records.BODY_OFFSET;
            bytes.putInt(at + SHARDS_OFFSET, config.layout().shards())
                    .putInt(at + BROADCAST_SHARDS_OFFSET, config.layout().broadcastWorkers())
                    .putInt(at + RING_BYTES_OFFSET, config.rings().capacity());
            Records records = new Records(bytes);
            records.putChars(at + NAME_OFFSET, config.name());
            records.put(FileHeader.BYTES, RecordType.RUN, 0, Records.NO_KEY, System.currentTimeMillis(), 0, body);
        });
    }
}
