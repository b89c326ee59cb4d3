package io.awp.internal.playback;

import io.awp.internal.concurrent.Text;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RunFormat;
import io.awp.journal.JournalException;
import io.awp.journal.JournalFollower;
import io.awp.journal.RecordedCall;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A {@link JournalFollower}. It has a cursor in each shard's journal. Its lock keeps a close from unmapping a file in use. */
public final class Follower implements JournalFollower {
    private static final int MAX_CALLS = 1024;
    private static final int OPEN_ATTEMPTS = 5;

    private final RunFiles files;
    private Lane[] lanes = {};

    /** Calls before this time are passed over, after a seek to a time that has yet to come. */
    private long notBefore;

    private boolean polling;
    private boolean closed;

    private record Lane(JournalCursor cursor, JournalEntry.Reader calls) {
        /** The time of its next call, or the greatest if it has none yet. */
        long nextTime() {
            return calls.hasNext() ? cursor.time() : Long.MAX_VALUE;
        }
    }

    public Follower(Path directory) {
        this.files = new RunFiles(directory, false);
        seekTime(Long.MIN_VALUE);
    }

    @Override
    public synchronized int poll(Consumer<? super RecordedCall> action) {
        requireIdle();
        polling = true;
        try {
            int calls = 0;
            for (Lane next; calls < MAX_CALLS && !closed && (next = earliest()) != null; ) {
                boolean wanted = next.cursor.time() >= notBefore;
                RecordedCall call = next.calls.next();
                if (wanted) {
                    calls++;
                    action.accept(call);
                }
            }
            return calls;
        } catch (InternalError e) {
            throw new JournalException(files.directory, -1, "a file has been cut short while it was followed", e);
        } finally {
            polling = false;
        }
    }

    private @Nullable Lane earliest() {
        Lane earliest = null;
        long least = Long.MAX_VALUE;
        for (Lane lane : lanes) {
            long time = lane.nextTime();
            if (time < least) {
                least = time;
                earliest = lane;
            }
        }
        return earliest;
    }

    @Override
    public synchronized void seek(Instant time) {
        requireIdle();
        seekTime(TimeUnit.NANOSECONDS.convert(Duration.between(files.startedAt, time)));
    }

    /** The oldest segments may go while it looks, and then it looks again. */
    private void seekTime(long time) {
        for (int attempt = 1; ; attempt++) {
            RunFiles listed = new RunFiles(files.directory, false);
            try {
                moveTo(shard -> RunFormat.location(segmentAt(listed, shard, time), FileHeader.BYTES));
                for (Lane lane : lanes) {
                    while (lane.nextTime() < time && lane.calls.hasNext()) {
                        lane.cursor.advance();
                    }
                }
                notBefore = time;
                return;
            } catch (JournalException e) {
                if (attempt == OPEN_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** Finds the last segment that began before a time, or else the first, by bisection. */
    private static long segmentAt(RunFiles listed, int shard, long time) {
        RunFiles.Range range = listed.range(FileHeader.Kind.SEGMENT, shard);
        long low = range.first();
        for (long high = range.last(); low < high && time > 0; ) {
            long middle = (low + high + 1) / 2;
            if (startOf(listed, shard, middle) < time) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** A spare has not begun. In version 1 the first time comes some records after the checkpoint. */
    private static long startOf(RunFiles listed, int shard, long number) {
        if (RunFormat.endOf(listed.open(FileHeader.Kind.SEGMENT, shard, number).status()) <= FileHeader.BYTES) {
            return Long.MAX_VALUE;
        }
        JournalCursor cursor =
                new JournalCursor(new Segments(listed, shard, number, number, false), number, new RecordedKeys(listed));
        while (cursor.peek() != null && cursor.time() == 0) {
            cursor.advance();
        }
        return cursor.time();
    }

    @Override
    public synchronized void seek(String position) {
        requireIdle();
        String[] parts = position.strip().split("[:,]", -1);
        if (parts.length != files.shards + 1
                || !parts[0].equals(Long.toHexString(files.run))
                || !Arrays.stream(parts).skip(1).allMatch(part -> part.matches("[0-9]{1,18}"))) {
            throw notAPosition(position);
        }
        RunFiles listed = new RunFiles(files.directory, false);
        for (int shard = 0; shard < files.shards; shard++) {
            if (RunFormat.segmentOf(Long.parseLong(parts[shard + 1]))
                    > listed.range(FileHeader.Kind.SEGMENT, shard).last()) {
                throw notAPosition(position);
            }
        }
        moveTo(shard -> Long.parseLong(parts[shard + 1]));
        notBefore = Long.MIN_VALUE;
    }

    private static IllegalArgumentException notAPosition(String text) {
        return new IllegalArgumentException("\"" + Text.escape(text.substring(0, Math.min(text.length(), 60)))
                + "\" is no position in this journal");
    }

    /** Each cursor reads its segment from the start, to learn the keys. After a throw, the follower is where it was. */
    private void moveTo(IntToLongFunction locations) {
        RecordedKeys keys = new RecordedKeys(files);
        List<Lane> moved = new ArrayList<>();
        try {
            for (int shard = 0; shard < files.shards; shard++) {
                long location = locations.applyAsLong(shard);
                JournalCursor cursor =
                        new JournalCursor(Segments.followed(files, shard), RunFormat.segmentOf(location), keys);
                moved.add(new Lane(cursor, new JournalEntry.Reader(cursor)));
                while (cursor.location() < location && cursor.peek() != null) {
                    cursor.advance();
                }
                if (cursor.location() != location) {
                    throw notAPosition(Long.toString(location));
                }
                var unused = cursor.peek();
            }
        } catch (RuntimeException e) {
            moved.forEach(lane -> lane.cursor.close());
            throw e;
        }
        closeLanes();
        lanes = moved.toArray(Lane[]::new);
    }

    @Override
    public synchronized String position() {
        return Arrays.stream(lanes)
                .map(lane -> Long.toString(lane.cursor.location()))
                .collect(Collectors.joining(",", Long.toHexString(files.run) + ":", ""));
    }

    private void requireIdle() {
        if (closed || polling) {
            throw new IllegalStateException(
                    closed ? "this follower is closed" : "an action cannot poll or move the follower that called it");
        }
    }

    private void closeLanes() {
        Arrays.stream(lanes).forEach(lane -> lane.cursor.close());
    }

    @Override
    public synchronized void close() {
        closed = true;
        closeLanes();
    }
}
