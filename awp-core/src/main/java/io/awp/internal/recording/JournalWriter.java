package io.awp.internal.recording;

import io.awp.Key;
import io.awp.WorkerContext;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.worker.CallRecorder;
import java.nio.ByteBuffer;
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
final class JournalWriter extends Padded implements CallRecorder {
    /** All that one call may add but its payload: a key, a header, flags, a submit time and padding. */
    private static final int OVERHEAD = Records.MAX_KEY_BYTES + Records.BODY_OFFSET + 3 * Long.BYTES;

    private final Recording recording;
    private final KeyTable keys;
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

    JournalWriter(Recording recording, KeyTable keys, SegmentStore.Supply supply, int shard) {
        this.keys = keys;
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
    public boolean prepare(int payloadBytes) {
        return makeRoomForCall(payloadBytes) || recording.isBestEffort();
    }

    @Override
    public boolean ringRecord(Ring ring, long position, long word, long sequence) {
        if (!makeRoomForCall(Header.length(word))) {
            return recording.isBestEffort();
        }
        long next = position + Header.span(word);
        if (Header.state(word) == Header.TASK) {
            call(RecordType.TASK, 0, keys.byId(ring.keyId(position)), sequence, next);
        } else {
            frame(RecordType.FRAME, ring.buffer(), ring.offset(position), word, sequence, next);
        }
        nextSequence = sequence + 1;
        nextPosition = next;
        return true;
    }

    @Override
    public void conflatedFrame(Ring slab, int offset, long sequence, long take) {
        long word = slab.word(offset);
        if (makeRoomForCall(Header.length(word))) {
            frame(RecordType.CONFLATED_FRAME, slab.buffer(), offset, word, sequence, take);
            takes = take;
        }
    }

    private void frame(RecordType type, ByteBuffer source, int offset, long word, long sequence, long place) {
        int keyId = source.getInt(offset + Header.KEY_OFFSET);
        if (!named.get(keyId)) {
            name(keys.byId(keyId));
        }
        int body = end + Records.BODY_OFFSET;
        int bodyBytes = Integer.BYTES + Header.length(word);
        int detail = 0;
        if (Header.isStamped(word)) {
            records.bytes
                    .putInt(body, source.getInt(offset + Header.FLAGS_OFFSET))
                    .putLong(body + Integer.BYTES, source.getLong(offset + Header.stampOffset(word)))
                    .put(
                            body + Integer.BYTES + Long.BYTES,
                            source,
                            offset + Header.PAYLOAD_OFFSET,
                            Header.length(word));
            bodyBytes += Long.BYTES;
            detail = Records.STAMPED;
        } else {
            records.bytes.put(body, source, offset + Header.FLAGS_OFFSET, bodyBytes);
        }
        running = RunFormat.CALL_RUNNING;
        commit(records.put(end, type, detail, keyId, sequence, place, bodyBytes));
    }

    @Override
    public void urgentTask(Key key, long sequence) {
        call(RecordType.URGENT_TASK, 0, key, sequence, recording.time());
    }

    @Override
    public void factory(WorkerContext.StartReason reason) {
        Key lost = stalled;
        stalled = null;
        if (lost != null) {
            note(RecordType.HANDLER_LOST, Records.AFTER_STALL, lost, 0);
        }
        int code = switch (reason) {
            case POOL_START -> Records.FIRST;
            case AFTER_ERROR -> Records.AFTER_ERROR;
            case AFTER_STALL -> Records.AFTER_STALL;
        };
        call(RecordType.FACTORY, code, null, 0, recording.time());
        startReason = code;
    }

    @Override
    public void start() {
        call(RecordType.START, 0, null, 0, recording.time());
    }

    @Override
    public void batchEnd() {
        call(RecordType.BATCH_END, 0, null, 0, recording.time());
    }

    @Override
    public void tick(long nowNanos) {
        call(RecordType.TICK, 0, null, nowNanos, recording.time());
    }

    @Override
    public void timer(Key key, int timer, long deadlineNanos) {
        call(RecordType.TIMER, timer, key, deadlineNanos, recording.time());
    }

    @Override
    public void retirement(Key key) {
        call(RecordType.RETIREMENT, 0, key, 0, recording.time());
        named.clear(key.id());
    }

    @Override
    public void stop() {
        call(RecordType.STOP, 0, null, 0, recording.time());
    }

    @Override
    public void clockReading(long nanos) {
        note(RecordType.CLOCK, 0, null, nanos);
    }

    @Override
    public void threw() {
        note(RecordType.THREW, 0, null, 0);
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
            try {
                named.set(key.id());
            } catch (OutOfMemoryError e) {
                // The key's next record names it again.
            }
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
        int at = FileHeader.BYTES;
        records.bytes.putLong(at + Records.BODY_OFFSET, takes);
        commit(records.put(
                at, RecordType.CHECKPOINT, startReason, Records.NO_KEY, nextSequence, nextPosition, Long.BYTES));
    }
}
