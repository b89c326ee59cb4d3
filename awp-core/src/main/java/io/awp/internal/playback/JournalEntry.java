package io.awp.internal.playback;

import io.awp.Frame;
import io.awp.Key;
import io.awp.internal.recording.RecordType;
import io.awp.internal.shard.FrameView;
import io.awp.journal.JournalException;
import io.awp.journal.RecordedCall;
import java.time.Instant;
import java.util.Iterator;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A {@link RecordedCall}. */
public final class JournalEntry implements RecordedCall {
    private final Kind kind;
    private final int detail;
    private final long value;
    private final Instant time;
    private final int shard;
    private final @Nullable Key key;
    private final @Nullable FrameView frame;
    private boolean threw;
    private boolean running;

    private JournalEntry(Kind kind, JournalCursor cursor, FrameCopy copy) {
        this.kind = kind;
        this.time = cursor.instant();
        this.shard = cursor.shard();
        this.detail = cursor.record().detail();
        this.value = cursor.record().value();
        this.key = hasSequence() || kind == Kind.TIMER || kind == Kind.RETIREMENT ? cursor.key() : null;
        this.frame = kind == Kind.FRAME || kind == Kind.CONFLATED_FRAME
                ? copy.show(cursor).copy()
                : null;
    }

    /** Returns null for a record that is no call. */
    private static @Nullable Kind kindOf(RecordType type) {
        return switch (type) {
            case FACTORY -> Kind.FACTORY;
            case START -> Kind.START;
            case FRAME -> Kind.FRAME;
            case CONFLATED_FRAME -> Kind.CONFLATED_FRAME;
            case TASK -> Kind.TASK;
            case URGENT_TASK -> Kind.URGENT_TASK;
            case BATCH_END -> Kind.BATCH_END;
            case TICK -> Kind.TICK;
            case TIMER -> Kind.TIMER;
            case RETIREMENT -> Kind.RETIREMENT;
            case STOP -> Kind.STOP;
            case RUN, KEY, CHECKPOINT, CLOCK, THREW, HANDLER_LOST, PLACE, TIME, REDELIVERY, RETIREMENT_SENT -> null;
        };
    }

    /** The calls from a cursor's place on. */
    public static final class Reader implements Iterator<RecordedCall> {
        private final JournalCursor cursor;
        private final FrameCopy copy = new FrameCopy();
        private @Nullable JournalEntry last;

        public Reader(JournalCursor cursor) {
            this.cursor = cursor;
        }

        /** Goes to the next call, and notes on the way what became of the last. */
        private @Nullable Kind seek() {
            for (RecordType type = cursor.peek(); type != null; type = cursor.peek()) {
                Kind kind = kindOf(type);
                if (kind != null) {
                    return kind;
                }
                if (type == RecordType.THREW && last != null) {
                    last.threw = true;
                }
                cursor.advance();
            }
            if (last != null) {
                last.running = cursor.endsInCall();
            }
            return null;
        }

        @Override
        public boolean hasNext() {
            return seek() != null;
        }

        @Override
        public RecordedCall next() {
            Kind kind = seek();
            if (kind == null) {
                throw new NoSuchElementException("the journal has no more calls");
            }
            if (last != null && last.frame != null) {
                last.frame.end();
            }
            JournalEntry entry = new JournalEntry(kind, cursor, copy);
            last = entry;
            cursor.advance();
            try {
                seek();
            } catch (JournalException e) {
                // This call is sound. The next step comes to the damage again.
            }
            return entry;
        }
    }

    private boolean hasSequence() {
        return kind == Kind.FRAME || kind == Kind.CONFLATED_FRAME || kind == Kind.TASK || kind == Kind.URGENT_TASK;
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public Instant time() {
        return time;
    }

    @Override
    public int shard() {
        return shard;
    }

    @Override
    public Optional<Key> key() {
        return Optional.ofNullable(key);
    }

    @Override
    public OptionalLong sequence() {
        return hasSequence() ? OptionalLong.of(value) : OptionalLong.empty();
    }

    @Override
    public Optional<Frame> frame() {
        return Optional.ofNullable(frame);
    }

    @Override
    public boolean threw() {
        return threw;
    }

    @Override
    public boolean wasRunning() {
        return running;
    }

    @Override
    public String toString() {
        String words = kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        String about = switch (kind) {
            case FACTORY -> " (" + JournalSource.startReasonOf(detail) + ")";
            case TICK -> " at " + value;
            case TIMER -> " " + detail + " due at " + value;
            default -> hasSequence() ? " " + value : "";
        };
        return words
                + about
                + (key == null ? "" : " of " + key)
                + (threw ? ", which threw" : "")
                + (running ? ", still running" : "");
    }
}
