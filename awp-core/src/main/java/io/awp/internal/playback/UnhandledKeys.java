package io.awp.internal.playback;

import io.awp.Key;
import io.awp.internal.recording.FileHeader;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys of the frames that were left in a run's rings and slabs. Their file is read when the first is needed. */
public final class UnhandledKeys {
    private final RunFiles files;
    private final RecordedKeys keys;
    private final Map<Integer, Key> made = new HashMap<>();
    private @Nullable Map<Integer, KeyName> names;

    public UnhandledKeys(RunFiles files) {
        this.files = files;
        this.keys = new RecordedKeys(files);
    }

    /** Returns the key of the frame at an offset of a file. */
    Key get(int id, int shard, RecordFile file, long offset) {
        if (names == null) {
            names = KeyName.readLatest(files);
        }
        KeyName name = names.get(id);
        if (name == null || name.shard() != shard) {
            throw file.damage(
                    offset,
                    "the frame's key, " + id + ", is not one of this shard's in " + FileHeader.Kind.KEYS.fileName());
        }
        return made.computeIfAbsent(id, unused -> keys.get(name));
    }
}
