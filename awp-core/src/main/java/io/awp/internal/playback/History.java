package io.awp.internal.playback;

import io.awp.internal.concurrent.Counts;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.recording.SnapshotFile;
import io.awp.internal.ring.Trailer;
import io.awp.journal.JournalException;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/**
 * What one pass over a shard's journal finds, from the snapshot that a resume will load to the end: which calls to leave out,
 * which to make again live, and where the shard then stands. Calls are named by their {@linkplain RunFormat#location locations}.
 */
final class History {
    static final long NONE = Long.MAX_VALUE;

    final Segments segments;

    /** The number of the snapshot, which is that of the first segment to replay; or 0 for the journal's start. */
    final long snapshot;

    /** By origin, the emitted frames that the snapshot and the journal hold. */
    final Counts received;

    /** The calls that failed their shard, or were skipped. */
    final LongHashSet leftOut = new LongHashSet();

    /** The calls whose last attempt threw, each with its {@link StateDigest}. */
    final Long2LongHashMap threw = new Long2LongHashMap(-1);

    /** How many of the retirements that its calls ask for have been accepted. */
    long retirementsSent;

    /** Whether a batch hook that throws fails the shard, and so does not count as a flush. */
    private final boolean strict;

    /** By key id, how often it is retired, and the last time, as a count of the shard's retirements. */
    final Counts retirements = new Counts();

    final Counts lastRetirement = new Counts();

    /** The keys that it names and does not retire. */
    final RecordedKeys live;

    final JournalCursor.Tail tail;
    final long lastTime;
    long bytes;

    private long lastCall = NONE;
    private @Nullable RecordType lastType;
    private long firstUnflushed = NONE;

    // The call that was begun last by the process being read; and the one that was running at the latest deaths in a
    // row.
    private long running = NONE;
    private long diedIn = NONE;
    private int deaths;

    /** Chooses the newest snapshot that is sound. It throws if no state can be had. */
    static History read(RunFiles files, int shard, boolean strict) {
        Segments segments = Segments.of(files, shard);
        for (long number : files.numbers(FileHeader.Kind.SNAPSHOT, shard).descendingSet()) {
            SnapshotFile.Summary summary = files.snapshot(shard, number);
            if (summary != null && number > segments.last()) {
                throw new JournalException(
                        files.path(FileHeader.Kind.SEGMENT, shard, number),
                        -1,
                        "a snapshot leads on to this file, which is missing or empty",
                        null);
            }
            if (summary != null && number >= segments.first()) {
                return new History(segments, number, summary.received(), strict);
            }
        }
        if (segments.first() > 0) {
            throw new JournalException(
                    files.directory,
                    -1,
                    "shard " + shard + " has no sound snapshot from which its journal leads on",
                    null);
        }
        return new History(segments, 0, new Counts(), strict);
    }

    private History(Segments segments, long snapshot, Counts received, boolean strict) {
        this.strict = strict;
        this.segments = segments;
        this.snapshot = snapshot;
        this.received = received;
        this.live = new RecordedKeys(segments.files());
        JournalCursor cursor = new JournalCursor(segments, snapshot, live);
        for (RecordType type; (type = cursor.peek()) != null; cursor.advance()) {
            see(type, cursor);
        }
        countDeath();
        this.tail = cursor.skipToEnd();
        this.lastTime = cursor.time();
        if (tail.torn()) {
            throw new JournalException(
                    segments.files().path(FileHeader.Kind.SEGMENT, segments.shard(), segments.last()),
                    -1,
                    "its last records are cut off or garbled, as by a loss of power or a copy of a live run",
                    null);
        }
    }

    private void see(RecordType type, JournalCursor cursor) {
        RecordFile record = cursor.record();
        bytes += Records.BODY_OFFSET + record.bodyBytes();
        if (type.isCall()) {
            firstUnflushed = lastCallFlushed() ? NONE : firstUnflushed;
            lastType = type;
            lastCall = record.location();
            running = lastCall;
            diedIn = NONE;
        }
        switch (type) {
            case FRAME, CONFLATED_FRAME -> {
                firstUnflushed = Math.min(firstUnflushed, lastCall);
                countOrigin(record, 1);
            }
            case RETIREMENT -> {
                retirements.add(record.keyId(), 1);
                lastRetirement.add(
                        record.keyId(), cursor.place().retirements() + 1 - lastRetirement.get(record.keyId()));
            }
            case PLACE -> {
                countOrigin(record, record.detail() == Records.KEPT ? -1 : 1);
                if (record.detail() == Records.KEPT) {
                    leftOut.add(lastCall);
                }
            }
            case CHECKPOINT -> {
                if (record.bodyInt(RunFormat.GENERATION_OFFSET)
                        != cursor.place().generation()) {
                    countDeath();
                }
            }
            case THREW -> threw.put(lastCall, Math.max(0, record.value()));
            case RETIREMENT_SENT -> retirementsSent++;
            case REDELIVERY -> {
                running = record.detail() == Records.BEGUN ? record.value() : NONE;
                switch (record.detail()) {
                    case Records.BEGUN -> threw.remove(record.value());
                    case Records.THREW -> threw.put(record.value(), Math.max(0, record.place()));
                    default -> leftOut.add(record.value());
                }
            }
            default -> {}
        }
    }

    private boolean lastCallFlushed() {
        return lastType == RecordType.BATCH_END && !(strict && threw.containsKey(lastCall));
    }

    private void countOrigin(RecordFile record, int change) {
        if (record.origin() != Trailer.OUTSIDE) {
            received.add(record.origin(), change);
        }
    }

    /** A process that died before it came to make any call again does not count. */
    private void countDeath() {
        if (running != NONE) {
            deaths = running == diedIn ? deaths + 1 : 1;
            diedIn = running;
            running = NONE;
        }
    }

    /** The first call to make again live, for a handler that flushes at a batch's end or for one that does not. */
    long firstRedelivered(boolean flushes) {
        boolean flushed = lastCallFlushed() && !tail.inCall();
        return Math.min(flushes && !flushed ? firstUnflushed : NONE, tail.inCall() ? lastCall : NONE);
    }

    /** Whether a call may have read the clock more often than is recorded. */
    boolean isLast(long call) {
        return call == lastCall;
    }

    int deathsIn(long call) {
        return call == diedIn ? deaths : 0;
    }
}
