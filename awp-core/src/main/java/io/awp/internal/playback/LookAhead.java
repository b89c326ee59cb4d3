package io.awp.internal.playback;

import io.awp.internal.recording.RecordType;
import io.awp.journal.JournalException;
import org.jspecify.annotations.Nullable;

/** Runs ahead of a replay in one shard's journal, from one record that has a time to the next. */
public final class LookAhead {
    /** The time after the last record. */
    public static final long END = Long.MAX_VALUE;

    private final JournalCursor cursor;
    private final RecordedKeys keys;
    private final int shards;
    private long time = Long.MIN_VALUE;
    private @Nullable KeyName newKey;

    public LookAhead(Segments segments) {
        this.keys = new RecordedKeys(segments.files());
        this.cursor = new JournalCursor(segments, segments.first(), keys);
        this.shards = segments.files().shards;
    }

    /** Goes to the next such record, and returns its time. Damage is the end, as the replay must make the calls before it. */
    public long next() {
        newKey = null;
        try {
            for (RecordType type = cursor.peek(); type != null; type = cursor.peek()) {
                long place = cursor.record().place();
                if (type == RecordType.KEY) {
                    KeyName name = KeyName.read(cursor.record(), shards);
                    newKey = keys.isLive(name) ? null : name;
                }
                cursor.advance();
                if (type.hasTime()) {
                    time = place;
                    return time;
                }
            }
        } catch (JournalException e) {
            newKey = null;
        }
        time = END;
        return time;
    }

    public long time() {
        return time;
    }

    /** The key that the record names for the first time, if it does. */
    public @Nullable KeyName newKey() {
        return newKey;
    }
}
