package io.awp.internal.playback;

import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.routing.InternedKey;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Walks one shard's records from the start of a segment: {@link #peek}, use the {@link #record}, {@link #advance}.
 *
 * <p>A bad record is a torn tail if it is in the last segment and no sound record follows it. Any other is damage, which is
 * thrown again by each later peek.
 */
final class JournalCursor {
    /** The greatest number of a timer in the format. */
    private static final int MAX_TIMER = 63;

    private final Segments segments;
    private final RecordedKeys keys;
    private final Int2ObjectHashMap<InternedKey> keysById = new Int2ObjectHashMap<>();

    private @Nullable RecordFile file;
    private long number;
    private long offset;
    private long end;
    private @Nullable RecordType peeked;
    private boolean torn;

    // Where the shard stood after the records so far.
    long nextSequence;
    private long nextPosition;
    private long takes;
    int startReason;

    /** Where a shard's journal ends. */
    record Tail(long nextSequence, long nextPosition, long takes, boolean torn, boolean inCall) {}

    JournalCursor(Segments segments, long firstSegment, RecordedKeys keys) {
        this.segments = segments;
        this.keys = keys;
        this.number = firstSegment - 1;
    }

    /** Returns the type of the record that it is at, or null at the end. */
    @Nullable
    RecordType peek() {
        if (peeked != null || torn) {
            return peeked;
        }
        while (offset >= end) {
            if (number >= segments.last()) {
                return null;
            }
            file = segments.open(number + 1);
            number++;
            offset = FileHeader.BYTES;
            end = Math.max(RunFormat.endOf(file.status), offset + Records.ALIGNMENT);
        }
        RecordFile current = record();
        if (current.read(offset, end)) {
            current.require(
                    (current.type() == RecordType.CHECKPOINT) == (offset == FileHeader.BYTES)
                            && current.type() != RecordType.RUN,
                    "a record of this type does not belong here");
            current.require(
                    current.detail() >= 0 && current.detail() <= greatestDetail(current.type()),
                    "no record of this type has this detail");
            peeked = current.type();
        } else if (number == segments.last() && !segments.cutOff() && !hasSoundRecordAfter(current)) {
            torn = true;
        } else {
            throw current.damage(
                    offset,
                    offset + Records.BODY_OFFSET > current.size
                            ? "the file ends early"
                            : "the record is damaged or cut off");
        }
        return peeked;
    }

    private static int greatestDetail(RecordType type) {
        return switch (type) {
            case KEY -> Records.ON_EACH_SHARD;
            case CHECKPOINT, PLACE, FACTORY, HANDLER_LOST -> Records.AFTER_STALL;
            case FRAME, CONFLATED_FRAME -> Records.STAMPED;
            case TIMER -> MAX_TIMER;
            default -> 0;
        };
    }

    /** It gives up, and so takes the worst to be true, once false headers have cost it several passes over the file. */
    private boolean hasSoundRecordAfter(RecordFile current) {
        long limit = Math.min(end, current.size);
        long budget = 4 * limit;
        for (long at = offset + Records.ALIGNMENT; at < limit; at += Records.ALIGNMENT) {
            budget -= current.claimedSize(at, limit);
            if (budget < 0 || current.read(at, limit)) {
                return true;
            }
        }
        return false;
    }

    /** The record that was peeked. */
    RecordFile record() {
        return Objects.requireNonNull(file);
    }

    /** The key of that record. */
    InternedKey key() {
        InternedKey key = keysById.get(record().keyId());
        record().require(key != null, "the record's key has not been named");
        return Objects.requireNonNull(key);
    }

    /** Goes past the record that was peeked. */
    void advance() {
        RecordFile record = record();
        switch (Objects.requireNonNull(peeked)) {
            case KEY -> name(record);
            case RETIREMENT -> {
                keys.retire(key());
                keysById.remove(record.keyId());
            }
            case CHECKPOINT, PLACE -> {
                takes = record.bodyLong(0);
                startReason = record.detail();
                nextSequence = record.value();
                nextPosition = record.place();
            }
            case FRAME, TASK -> {
                nextSequence = record.value() + 1;
                nextPosition = record.place();
            }
            case CONFLATED_FRAME -> takes = record.place();
            case FACTORY -> startReason = record.detail();
            default -> {}
        }
        offset = record.next();
        peeked = null;
    }

    private void name(RecordFile record) {
        KeyName name = KeyName.read(record, segments.files().shards);
        record.require(name.shard() == segments.shard(), "the key belongs to another shard");
        InternedKey known = keysById.get(name.id());
        if (known == null || !name.equals(KeyName.of(known))) {
            keysById.put(name.id(), keys.get(name));
        }
    }

    Tail skipToEnd() {
        while (peek() != null) {
            advance();
        }
        return new Tail(nextSequence, nextPosition, takes, isTorn(), endsInCall());
    }

    private boolean isTorn() {
        return torn || segments.cutOff();
    }

    /** Whether the last call was running. It must be at the end. */
    boolean endsInCall() {
        return !isTorn() && file != null && (file.status & RunFormat.CALL_RUNNING) != 0;
    }
}
