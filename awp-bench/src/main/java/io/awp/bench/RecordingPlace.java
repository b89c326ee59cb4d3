package io.awp.bench;

import io.awp.RingMode;
import io.awp.bench.contenders.AwpSetup;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** A directory for the runs that contenders record. Their JVMs are killed, so this one deletes what they leave. */
record RecordingPlace(String words, Path directory) {
    /** A flooded pool reaches this limit during its warm-up, and then reuses its segments, as one that runs all day does. */
    static final long STEADY_LIMIT = 128 << 20;

    /** Returns one in memory, where Linux has that, and one on the disk of the results. */
    static List<RecordingPlace> all(Path results) {
        String name = "awp-bench-" + ProcessHandle.current().pid();
        return List.of(
                new RecordingPlace("in memory", Path.of("/dev/shm", name)),
                new RecordingPlace("on disk", results.toAbsolutePath().resolve(name)));
    }

    /** Names a run's own directory. */
    static Path newRunIn(String directory) {
        return Path.of(directory, UUID.randomUUID().toString());
    }

    AwpSetup setup(long limit) {
        String path = directory.toString();
        return AwpSetup.of(RingMode.MPSC)
                .with(
                        "recording " + words + ", up to " + (limit >> 20) + " MiB",
                        pool -> pool.recordTo(newRunIn(path)).recordLimit(limit));
    }

    void clear() {
        FileUtils.deleteQuietly(directory.toFile());
    }
}
