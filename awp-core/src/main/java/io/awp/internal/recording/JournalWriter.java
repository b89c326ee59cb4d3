package io.awp.internal.recording;

import io.awp.Key;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.dispatch.CallObserver;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.Header;
import io.awp.internal.shard.FrameView;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Appends one worker's calls to its journal, with no lock, system call or allocation until a segment is full.
 *
 * <p>A record counts once the segment's status has moved past it, and that one store also takes a frame out of the unhandled
 * ones: the record says where the ring goes on, or which conflated take it was. The frame's own memory is freed only after its
 * call. So whenever the process dies, the frame is on exactly one side.
 *
 * <p>Each segment opens with a checkpoint and names its keys again, so that it can be read once those before it are gone.
 */
final class JournalWriter extends Padded implements CallObserver {
    /** All that one call may add but its payload: a key, a header, flags, a submit time and padding. */
    private static final int OVERHEAD = Records.MAX_KEY_BYTES + Records.BODY_OFFSET + 3 * Long.BYTES;

    private final Recording recording;

    private final SegmentStore.Supply supply;
    private final int shard;

    /** The ids of the keys that this segment has named. */
    private final BitSet named = new BitSet();

    private MappedFile file;
    private Records records;
    private int end;

    /** A payload fits if it would end by here. It is negative once the recording has stopped. */
    private int limit;

    /** {@link RunFormat#CALL_RUNNING}, or 0. */
    private int running;

    // What a checkpoint holds.
    private long nextSequence;
    private long nextPosition;
    private long takes;
    private int startReason = Records.FIRST;

    /** A key whose call was abandoned. The supervisor must not wait for a segment, so the replacement writes that. */
    private @Nullable Key stalled;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    JournalWriter(Recording recording, SegmentStore.Supply supply, int shard) {

        this.recording = recording;
        this.supply = supply;
        this.shard = shard;
        begin(Objects.requireNonNull(supply.spare));
        supply.spare = null;
    }

    static int leastSegment(int maxPayload) {
        return FileHeader.BYTES + Records.BODY_OFFSET + Long.BYTES + OVERHEAD + maxPayload;
    }

    @Override
    public boolean beforeFrame(Activity call, FrameView frame) {
        if (!makeRoomForCall(frame.length())) {
            return recording.isBestEffort();
        }
        if (call == Activity.URGENT_TASK) {
            call(RecordType.URGENT_TASK, 0, frame.key(), frame.sequence(), recording.time());
        } else if (call == Activity.CONFLATED_FRAME) {
            frame(RecordType.CONFLATED_FRAME, frame, takes + 1);
            takes++;
        } else {
            long next = frame.position() + Header.span(frame.commitWord());
            if (call == Activity.TASK) {
                call(RecordType.TASK, 0, frame.key(), frame.sequence(), next);
            } else {
                frame(RecordType.FRAME, frame, next);
            }
            nextSequence = frame.sequence() + 1;
            nextPosition = next;
        }
        return true;
    }

    private void frame(RecordType type, FrameView frame, long place) {
        int keyId = frame.keyId();
        if (!named.get(keyId)) {
            name(frame.key());
        }
        int body = end + Records.BODY_OFFSET;
        boolean stamped = Header.isStamped(frame.commitWord());
        int payloadAt = Integer.BYTES + (stamped ? Long.BYTES : 0);
        records.bytes.putInt(body, frame.flags());
        if (stamped) {
            records.bytes.putLong(body + Integer.BYTES, frame.submitNanos());
        }
        frame.copyTo(records.bytes, body + payloadAt);
        running = RunFormat.CALL_RUNNING;
        commit(records.put(
                end, type, stamped ? Records.STAMPED : 0, keyId, frame.sequence(), place, payloadAt + frame.length()));
    }

    @Override
    public void beforeHook(Activity call, @Nullable Key key, int detail, long value) {
        Key lost = stalled;
        if (lost != null) {
            stalled = null;
            note(RecordType.HANDLER_LOST, Records.AFTER_STALL, lost, 0);
        }
        RecordType type = switch (call) {
            case FACTORY -> RecordType.FACTORY;
            case START_HOOK -> RecordType.START;
            case BATCH_HOOK -> RecordType.BATCH_END;
            case TICK_HOOK -> RecordType.TICK;
            case TIMER_HOOK -> RecordType.TIMER;
            case RETIRE_HOOK -> RecordType.RETIREMENT;
            case STOP_HOOK -> RecordType.STOP;
            default -> throw new IllegalArgumentException(call + " is no hook");
        };
        call(type, detail, key, value, recording.time());
        if (type == RecordType.FACTORY) {
            startReason = detail;
        } else if (type == RecordType.RETIREMENT) {
            named.clear(Objects.requireNonNull(key).id());
        }
    }

    @Override
    public long clockRead(long nanos) {
        note(RecordType.CLOCK, 0, null, nanos);
        return nanos;
    }

    @Override
    public void threw() {
        note(RecordType.THREW, 0, null, 0);
    }

    /** Moves the journal's place back before a frame that stays unhandled, or on past one that is skipped. */
    @Override
    public void frameKept(Activity call, FrameView frame, boolean skipped) {
        if (call == Activity.URGENT_TASK || (end > limit && !roll())) {
            return;
        }
        if (call == Activity.CONFLATED_FRAME) {
            takes += skipped ? 1 : -1;
        } else {
            nextSequence = frame.sequence() + (skipped ? 1 : 0);
            nextPosition = frame.position() + (skipped ? Header.span(frame.commitWord()) : 0);
        }
        putPlace(RecordType.PLACE, end);
    }

    private void putPlace(RecordType type, int at) {
        records.bytes.putLong(at + Records.BODY_OFFSET, takes);
        commit(records.put(at, type, startReason, Records.NO_KEY, nextSequence, nextPosition, Long.BYTES));
    }

    @Override
    public void handlerLost(Key key, boolean abandoned) {
        if (abandoned) {
            stalled = key;
        } else {
            note(RecordType.HANDLER_LOST, Records.AFTER_ERROR, key, 0);
        }
    }

    @Override
    public void returned() {
        if (running != 0) {
            running = 0;
            commit(end);
        }
    }

    private void call(RecordType type, int detail, @Nullable Key key, long value, long place) {
        if (makeRoomForCall(0)) {
            int keyId = name(key);
            running = RunFormat.CALL_RUNNING;
            commit(records.put(end, type, detail, keyId, value, place, 0));
        }
    }

    /** Appends something that is no call, and so leaves the last call as running or not. */
    private void note(RecordType type, int detail, @Nullable Key key, long value) {
        if (end <= limit || roll()) {
            int keyId = name(key);
            commit(records.put(end, type, detail, keyId, value, 0, 0));
        }
    }

    private int name(@Nullable Key key) {
        if (key == null) {
            return Records.NO_KEY;
        }
        if (!named.get(key.id())) {
            end = records.putKey(end, key, recording.time());
            named.set(key.id());
        }
        return key.id();
    }

    private void commit(int newEnd) {
        file.setStatus(newEnd | running);
        end = newEnd;
    }

    private boolean makeRoomForCall(int payloadBytes) {
        if (end + payloadBytes <= limit) {
            return true;
        }
        returned();
        return roll();
    }

    /** Returns false if the recording has stopped, and then this journal has ended. */
    private boolean roll() {
        SegmentStore.Segment next = limit < 0 ? null : recording.awaitSpare(supply, shard);
        if (next == null) {
            limit = -1;
            returned();
            return false;
        }
        MappedFile full = file;
        int fullAt = end;
        begin(next);
        full.setStatus(fullAt | RunFormat.CONTINUED);
        supply.spare = null;
        recording.wakeKeeper();
        return true;
    }

    private void begin(SegmentStore.Segment segment) {
        file = segment.file();
        records = segment.records();
        limit = file.size() - OVERHEAD;
        named.clear();
        putPlace(RecordType.CHECKPOINT, FileHeader.BYTES);
    }
}
