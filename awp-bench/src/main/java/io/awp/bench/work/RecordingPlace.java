package io.awp.bench.work;

import java.io.File;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** A directory for the runs that contenders record. Their JVMs are killed, so the main one deletes what they leave. */
public record RecordingPlace(String words, File directory) implements Serializable {

    /** Returns one in memory, where Linux has that, and one on the disk of the results. */
    public static List<RecordingPlace> all(Path results) {
        String name = "awp-bench-" + ProcessHandle.current().pid();
        return List.of(
                new RecordingPlace("in memory", new File("/dev/shm", name)),
                new RecordingPlace(
                        "on disk", results.toAbsolutePath().resolve(name).toFile()));
    }

    /** Names a run's own directory. */
    public Path newRun() {
        return directory.toPath().resolve(UUID.randomUUID().toString());
    }

    public static void delete(Path run) {
        FileUtils.deleteQuietly(run.toFile());
    }

    public void clear() {
        delete(directory.toPath());
    }
}
