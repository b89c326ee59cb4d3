package io.awp.internal.playback;

import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.Place;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.routing.InternedKey;
import java.time.Instant;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Walks one shard's records from the start of a segment: {@link #peek}, use the {@link #record}, {@link #advance}.
 *
 * <p>A bad record is a torn tail if it is in the last segment and no sound record follows it. Any other is damage, which is
 * thrown again by each later peek.
 */
public final class JournalCursor {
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
    private long retirements;
    private int generation;
    private long time;
    int startReason;

    /** Where a shard's journal ends. */
    public record Tail(Place place, boolean torn, boolean inCall) {}

    public JournalCursor(Segments segments, long firstSegment, RecordedKeys keys) {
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
            if (!hasMore()) {
                return null;
            }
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

    /** Looks for records beyond the known end: in a followed segment itself, and then in the next. */
    private boolean hasMore() {
        if (file != null && segments.isFollowed()) {
            file.refresh();
            end = RunFormat.endOf(file.status());
            if (offset < end || (file.status() & RunFormat.CONTINUED) == 0) {
                return offset < end;
            }
        } else if (number >= segments.last()) {
            return false;
        }
        RecordFile next = segments.open(number + 1);
        close();
        file = next;
        number++;
        offset = FileHeader.BYTES;
        end = Math.max(RunFormat.endOf(next.status()), offset + Records.ALIGNMENT);
        return true;
    }

    /** Lets go of a followed segment. */
    void close() {
        if (file != null) {
            file.close();
        }
    }

    /** Where the next record lies, or will. */
    long location() {
        return file == null ? RunFormat.location(number + 1, FileHeader.BYTES) : RunFormat.location(number, offset);
    }

    /** The time of the record that it has peeked, or else of the last that had one. */
    long time() {
        if (peeked == RecordType.CHECKPOINT && record().version > 1) {
            return record().bodyLong(RunFormat.TIME_OFFSET);
        }
        return peeked != null && (peeked.hasTime() || peeked == RecordType.TIME) ? record().place() : time;
    }

    Instant instant() {
        return segments.files().startedAt.plusNanos(time());
    }

    int shard() {
        return segments.shard();
    }

    Place place() {
        return new Place(nextSequence, nextPosition, takes, retirements, generation);
    }

    private static int greatestDetail(RecordType type) {
        return switch (type) {
            case KEY -> Records.ON_EACH_SHARD;
            case CHECKPOINT, FACTORY, HANDLER_LOST -> Records.AFTER_STALL;
            case PLACE -> Records.PASSED;
            case REDELIVERY -> Records.SKIPPED;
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
        time = time();
        switch (Objects.requireNonNull(peeked)) {
            case KEY -> name(record);
            case RETIREMENT -> {
                keys.retire(key());
                keysById.remove(record.keyId());
                retirements++;
            }
            case CHECKPOINT, PLACE -> {
                takes = record.bodyLong(RunFormat.TAKES_OFFSET);
                startReason = peeked == RecordType.CHECKPOINT ? record.detail() : startReason;
                if (record.version > 1) {
                    retirements = record.bodyLong(RunFormat.RETIREMENTS_OFFSET);
                    generation = record.bodyInt(RunFormat.GENERATION_OFFSET);
                }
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

    /** Each segment names its keys again, so most are known. */
    private void name(RecordFile record) {
        InternedKey known = keysById.get(record.keyId());
        if (known == null || !KeyName.repeats(record, known)) {
            KeyName name = KeyName.read(record, segments.files().shards);
            record.require(name.shard() == segments.shard(), "the key belongs to another shard");
            keysById.put(name.id(), keys.get(name));
        }
    }

    public Tail skipToEnd() {
        while (peek() != null) {
            advance();
        }
        return new Tail(place(), isTorn(), endsInCall());
    }

    private boolean isTorn() {
        return torn || segments.cutOff();
    }

    /** Whether the last call was running. It must be at the end. */
    boolean endsInCall() {
        return !isTorn() && file != null && (file.status() & RunFormat.CALL_RUNNING) != 0;
    }
}
