package io.awp.internal.playback;

import io.awp.ErrorHandler;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.worker.DetachedFrame;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes one worker's recorded calls again. */
final class ShardReplay {
    private static final long MAX_STRIDE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Replay replay;
    private final JournalCursor cursor;
    private final int shard;
    private final long lastSequence;
    private final KeyReplays keyHandlers;

    /** At the record that ends the next turn. It is null if no other shard takes turns with this one. */
    private final @Nullable LookAhead turnEnds;

    /** Whether the factory's call and the start hook are gone with the journal's start, and have yet to be made up for. */
    private boolean startOwed;

    private ReplayWorker worker;
    private @Nullable FrameHandler handler;
    private long lastReading;
    private long stride;

    @SuppressWarnings("NullAway") // Its parts only keep the reference.
    ShardReplay(Replay replay, Segments segments, long lastSequence, boolean alone) {
        this.replay = replay;
        this.cursor = new JournalCursor(segments, segments.first(), replay.keys);
        this.shard = segments.shard();
        this.lastSequence = lastSequence;
        this.startOwed = segments.first() > 0;
        this.keyHandlers = new KeyReplays(this);
        this.worker = new ReplayWorker(replay, shard, Records.FIRST);
        this.turnEnds = alone ? null : new LookAhead(segments);
        if (turnEnds != null) {
            turnEnds.next();
        }
    }

    /** Plays the records up to the next that has a time, and that one. Returns false at the end. */
    boolean takeTurn() {
        while (cursor.nextSequence <= lastSequence) {
            RecordType type = cursor.peek();
            if (type == null) {
                return false;
            }
            if (type.hasTime()) {
                replay.now = cursor.record().place();
            }
            play(type);
            replay.emptyPool();
            if (type.hasTime() && turnEnds != null) {
                turnEnds.next();
                return true;
            }
        }
        return false;
    }

    /** Each step leaves its record before it calls user code, which may read the clock readings that follow. */
    private void play(RecordType type) {
        if (startOwed && type != RecordType.CHECKPOINT) {
            startOwed = false;
            if (type != RecordType.FACTORY) {
                create(cursor.startReason);
            }
            if (type != RecordType.FACTORY && type != RecordType.START) {
                hook(started -> started.onStart(worker));
            }
            return;
        }
        int detail = cursor.record().detail();
        long value = cursor.record().value();
        switch (type) {
            case FRAME, CONFLATED_FRAME -> playFrame();
            case TIMER -> {
                Key key = cursor.key();
                cursor.advance();
                lastReading = Math.max(lastReading, value);
                hook(unused -> keyHandlers.onTimer(key, detail, value));
            }
            case RETIREMENT -> {
                Key key = cursor.key();
                playHook(started -> started.onKeyRetired(key));
            }
            case HANDLER_LOST -> loseHandler();
            case FACTORY -> {
                cursor.advance();
                create(detail);
            }
            case START -> playHook(started -> started.onStart(worker));
            case BATCH_END -> playHook(FrameHandler::onBatchEnd);
            case TICK -> playHook(started -> started.onTick(value));
            case STOP -> playHook(started -> started.onStop(worker));
            default -> cursor.advance();
        }
    }

    private void create(int reason) {
        if (reason == Records.AFTER_STALL) {
            worker.abandon();
        }
        worker = new ReplayWorker(replay, shard, reason);
        handler = null;
        try {
            handler = replay.code.keyHandlers() != null
                    ? keyHandlers
                    : Objects.requireNonNull(
                            replay.code.handlers().create(worker), "the handler factory returned null");
        } catch (RuntimeException | Error e) {
            if (!threwWhenRecorded()) {
                throw e;
            }
        }
    }

    private void playFrame() {
        FrameHandler started = requireHandler();
        DetachedFrame frame = replay.frame;
        replay.copy.show(cursor, frame);
        cursor.advance();
        try {
            started.onFrame(frame);
        } catch (Throwable t) {
            boolean asRecorded = threwWhenRecorded();
            ErrorHandler errors = replay.code.errorHandler();
            try {
                if (errors != null) {
                    errors.onError(frame, t);
                }
            } catch (RuntimeException | Error e) {
                // The recorded pool went on after this too.
                if (!asRecorded) {
                    throw e;
                }
            }
            if (!asRecorded && (errors == null || t instanceof Error)) {
                throw Threads.rethrow(t);
            }
        }
        frame.end();
    }

    private void playHook(Consumer<FrameHandler> call) {
        requireHandler();
        cursor.advance();
        hook(call);
    }

    private void hook(Consumer<FrameHandler> call) {
        try {
            if (handler != null) {
                call.accept(handler);
            }
        } catch (RuntimeException | Error e) {
            if (!threwWhenRecorded()) {
                throw e;
            }
        }
    }

    private FrameHandler requireHandler() {
        cursor.record().require(handler != null, "the call comes before its handler was made");
        return Objects.requireNonNull(handler);
    }

    private boolean threwWhenRecorded() {
        if (skipReadings() != RecordType.THREW) {
            return false;
        }
        cursor.advance();
        if (skipCheckpoint() == RecordType.HANDLER_LOST) {
            loseHandler();
        }
        return true;
    }

    private void loseHandler() {
        keyHandlers.drop(
                cursor.key(),
                cursor.record().detail() == Records.AFTER_STALL
                        ? KeyContext.StartReason.AFTER_STALL
                        : KeyContext.StartReason.AFTER_ERROR);
        cursor.advance();
    }

    /** Steps over what a new segment opens with. */
    private @Nullable RecordType skipCheckpoint() {
        while (cursor.peek() == RecordType.CHECKPOINT) {
            cursor.advance();
        }
        return cursor.peek();
    }

    private @Nullable RecordType skipReadings() {
        while (skipCheckpoint() == RecordType.CLOCK) {
            cursor.advance();
        }
        return cursor.peek();
    }

    /**
     * Returns the running call's next reading. Beyond the recorded ones, as in a call that was cut short, time runs on ever
     * faster, so that a loop which waits for it ends.
     */
    long readClock() {
        if (!replay.isCallerIn(this)) {
            return lastReading;
        }
        if (skipCheckpoint() == RecordType.CLOCK) {
            lastReading = cursor.record().value();
            stride = 0;
            cursor.advance();
        } else {
            lastReading += stride;
            stride = Math.min(2 * stride + 1, MAX_STRIDE_NANOS);
        }
        return lastReading;
    }

    Replay replay() {
        return replay;
    }

    ReplayWorker worker() {
        return worker;
    }

    /** When its next turn ended. */
    long time() {
        return turnEnds == null ? 0 : turnEnds.time();
    }

    int shard() {
        return shard;
    }
}
