package io.awp.internal.recording;

import io.awp.Key;
import io.awp.internal.concurrent.Counts;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.dispatch.CallObserver;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Trailer;
import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.FrameView;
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
public final class JournalWriter extends Padded implements CallObserver {
    /** All that one call may add but its payload: a key, a time, a header, flags, a submit time and padding. */
    private static final int OVERHEAD = Records.MAX_KEY_BYTES + 2 * Records.BODY_OFFSET + 3 * Long.BYTES;

    /** A frame has no time of its own, so a time goes ahead of it if the last is older than this. */
    private static final long TIME_STEP_NANOS = 500_000;

    private static final int TOUCHED_BYTES = 512;

    private final Recording recording;
    private final SegmentStore.Supply supply;
    private final Worker worker;
    private final int shard;
    private final int generation;

    /** By origin, the emitted frames that the journal holds. */
    private final Counts received;

    private Records records;

    // These change often, and are longs so that they lie before the padding.
    private long segment;
    private long end;

    /** A payload fits if it would end by here. It is negative once the recording has stopped. */
    private long limit;

    /** {@link RunFormat#CALL_RUNNING}, or 0. */
    private long running;

    private long bytesInEarlierSegments;
    private long lastTime;
    private long lastKeyId = Records.NO_KEY;
    private long nextSequence;
    private long nextPosition;
    private long takes;
    private long retirements;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private int startReason = Records.FIRST;
    private long throwCount;

    /** Whether the last call has done something that there was no room to record, so that a resume must make it again. */
    private boolean noteLost;

    /** A key whose call was abandoned. The supervisor must not wait for a segment, so the replacement writes that. */
    private @Nullable Key stalled;

    JournalWriter(Recording recording, SegmentStore.Supply supply, Worker worker, Inheritance earlier) {
        this.worker = worker;
        this.recording = recording;
        this.supply = supply;
        this.shard = worker.index();
        this.generation = earlier.place().generation();
        this.received = earlier.received();
        this.nextSequence = earlier.place().nextSequence();
        this.nextPosition = earlier.place().nextPosition();
        this.takes = earlier.place().takes();
        this.retirements = earlier.place().retirements();
        this.running = earlier.inCall() ? RunFormat.CALL_RUNNING : 0;
        this.bytesInEarlierSegments = earlier.bytesSinceSnapshot();
        begin(Objects.requireNonNull(supply.spare));
        supply.spare = null;
    }

    static int leastSegment(int maxPayload) {
        return FileHeader.BYTES + Records.BODY_OFFSET + RunFormat.PLACE_BYTES + OVERHEAD + maxPayload;
    }

    @Override
    public boolean beforeFrame(Activity call, FrameView frame) {
        if (!makeRoomForCall(frame.length())) {
            return recording.isBestEffort();
        }
        if (call == Activity.URGENT_TASK) {
            call(RecordType.URGENT_TASK, 0, frame.key(), frame.sequence(), readTime());
            return true;
        }
        long now = recording.time();
        if (now - lastTime >= TIME_STEP_NANOS) {
            lastTime = now;
            end = records.put((int) end, RecordType.TIME, 0, Records.NO_KEY, 0, now, 0);
        }
        if (call == Activity.CONFLATED_FRAME) {
            frame(RecordType.CONFLATED_FRAME, frame, ++takes);
            return true;
        }
        nextSequence = frame.sequence() + 1;
        nextPosition = frame.position() + Header.span(frame.commitWord());
        if (call == Activity.TASK) {
            call(RecordType.TASK, 0, frame.key(), frame.sequence(), nextPosition);
        } else {
            frame(RecordType.FRAME, frame, nextPosition);
        }
        return true;
    }

    private void frame(RecordType type, FrameView frame, long place) {
        int keyId = name(frame.key());
        lastKeyId = keyId;
        int body = (int) end + Records.BODY_OFFSET;
        boolean stamped = Header.isStamped(frame.commitWord());
        int payloadAt = Integer.BYTES + (stamped ? Long.BYTES : 0);
        records.bytes.putInt(body, frame.flags());
        if (stamped) {
            records.bytes.putLong(body + Integer.BYTES, frame.submitNanos());
        }
        frame.copyTo(records.bytes, body + payloadAt);
        running = RunFormat.CALL_RUNNING;
        int detail = Records.withOrigin(stamped ? Records.STAMPED : 0, countOrigin(frame, 1));
        commit(records.put((int) end, type, detail, keyId, frame.sequence(), place, payloadAt + frame.length()));
    }

    /** Returns the frame's origin. */
    private int countOrigin(FrameView frame, int change) {
        int origin =
                Trailer.origin(frame.region().buffer(), frame.region().offset(frame.position()), frame.commitWord());
        if (origin != Trailer.OUTSIDE && recording.resumes()) {
            received.add(origin, change);
        }
        return origin;
    }

    @Override
    public void beforeHook(Activity call, @Nullable Key key, int detail, long value) {
        if (recording.resumes() && !call.isReplayed()) {
            return;
        }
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
        if (makeRoomForCall(0)) {
            call(type, detail, key, value, readTime());
        }
        if (type == RecordType.FACTORY) {
            startReason = detail;
        } else if (type == RecordType.RETIREMENT) {
            retirements++;
        }
    }

    private long readTime() {
        lastTime = recording.time();
        return lastTime;
    }

    @Override
    public long clockRead(long nanos) {
        note(RecordType.CLOCK, 0, null, nanos);
        return nanos;
    }

    @Override
    public void threw() {
        throwCount++;
        Key key = worker.context().keys().byIdOrNull((int) lastKeyId);
        note(RecordType.THREW, 0, null, recording.resumes() ? StateDigest.of(worker, key) : StateDigest.UNKNOWN);
    }

    @Override
    public void retirementSent() {
        if (recording.resumes()) {
            note(RecordType.RETIREMENT_SENT, 0, null, 0);
        }
    }

    /** Notes how far the call at a location has got in being made again. */
    public void redelivery(long location, int detail, long digest) {
        throwCount += detail == Records.THREW ? 1 : 0;
        if (makeRoomForNote()) {
            commit(records.put((int) end, RecordType.REDELIVERY, detail, Records.NO_KEY, location, digest, 0));
        }
    }

    /** Moves the journal's place back before a frame that stays unhandled, or on past one that is skipped. */
    @Override
    public void frameKept(Activity call, FrameView frame, boolean skipped) {
        if (call == Activity.URGENT_TASK || !makeRoomForNote()) {
            return;
        }
        if (call == Activity.CONFLATED_FRAME) {
            takes += skipped ? 1 : -1;
        } else {
            nextSequence = frame.sequence() + (skipped ? 1 : 0);
            nextPosition = frame.position() + (skipped ? Header.span(frame.commitWord()) : 0);
        }
        int origin = call == Activity.FRAME ? countOrigin(frame, skipped ? 1 : -1) : Trailer.OUTSIDE;
        putPlace(RecordType.PLACE, Records.withOrigin(skipped ? Records.PASSED : Records.KEPT, origin));
    }

    private void putPlace(RecordType type, int detail) {
        int body = (int) end + Records.BODY_OFFSET;
        records.bytes
                .putLong(body + RunFormat.TAKES_OFFSET, takes)
                .putLong(body + RunFormat.TIME_OFFSET, readTime())
                .putLong(body + RunFormat.RETIREMENTS_OFFSET, retirements)
                .putLong(body + RunFormat.GENERATION_OFFSET, generation);
        commit(records.put((int) end, type, detail, Records.NO_KEY, nextSequence, nextPosition, RunFormat.PLACE_BYTES));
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
        if (running != 0 && !(noteLost && recording.resumes())) {
            running = 0;
            commit(end);
            touchAhead();
        }
    }

    /** Brings the next record's memory into the cache now, so that its frame will not wait for that. */
    private void touchAhead() {
        for (long at = end; at < Math.min(end + TOUCHED_BYTES, limit); at += Header.LINE) {
            records.bytes.put((int) at, (byte) 0);
        }
    }

    /** The caller has made room. */
    private void call(RecordType type, int detail, @Nullable Key key, long value, long place) {
        int keyId = name(key);
        lastKeyId = keyId;
        running = RunFormat.CALL_RUNNING;
        commit(records.put((int) end, type, detail, keyId, value, place, 0));
    }

    /** Appends something that is no call, and so leaves the last call as running or not. */
    private void note(RecordType type, int detail, @Nullable Key key, long value) {
        if (makeRoomForNote()) {
            int keyId = name(key);
            commit(records.put((int) end, type, detail, keyId, value, 0, 0));
        }
    }

    private int name(@Nullable Key key) {
        if (key == null) {
            return Records.NO_KEY;
        }
        if (((InternedKey) key).nameIn(segment)) {
            end = records.putKey((int) end, key, 0, readTime());
        }
        return key.id();
    }

    private void commit(long newEnd) {
        MappedFile.setStatus(records.bytes, (int) (newEnd | running));
        end = newEnd;
    }

    private boolean makeRoomForCall(int payloadBytes) {
        if (end + payloadBytes <= limit) {
            return true;
        }
        returned();
        return roll();
    }

    private boolean makeRoomForNote() {
        if (end <= limit || roll()) {
            return true;
        }
        noteLost = true;
        returned();
        return false;
    }

    /** Returns false if the recording has stopped, and then this journal has ended. */
    private boolean roll() {
        SegmentStore.Segment next = limit < 0 ? null : recording.awaitSpare(supply, shard);
        if (next == null) {
            limit = -1;
            return false;
        }
        Records full = records;
        long fullAt = end;
        begin(next);
        MappedFile.setStatus(full.bytes, (int) fullAt | RunFormat.CONTINUED);
        bytesInEarlierSegments += fullAt;
        supply.spare = null;
        recording.wakeKeeper();
        return true;
    }

    private void begin(SegmentStore.Segment next) {
        records = next.records();
        segment = next.file().header().number();
        limit = (long) next.file().size() - OVERHEAD;
        end = FileHeader.BYTES;
        putPlace(RecordType.CHECKPOINT, startReason);
    }

    // Snapshots.

    /** Begins a segment, between calls. Returns its number, or -1 if the recording has stopped. */
    long beginSegment() {
        returned();
        return roll() ? segment : -1;
    }

    /** The bytes since the snapshot that this process began from. */
    long written() {
        return bytesInEarlierSegments + end;
    }

    long throwCount() {
        return throwCount;
    }

    Counts received() {
        return received;
    }
}
