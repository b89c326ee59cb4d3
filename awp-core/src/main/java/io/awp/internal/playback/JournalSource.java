package io.awp.internal.playback;

import io.awp.Key;
import io.awp.WorkerContext;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.CallObserver;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.Source;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.event.Activity;
import io.awp.internal.keyed.KeyedWorker;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.shard.FrameView;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Yields one worker's recorded calls. It also observes them, to give each its recorded readings of the clock, and to learn
 * whether a throw is one that the recorded call made too. Any other throw ends the replay.
 */
public class JournalSource implements Source, CallObserver {
    private static final long MAX_STRIDE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Worker worker;
    private final @Nullable KeyedWorker keyed;
    private final JournalCursor cursor;
    private final FrameCopy copy;
    private final long lastSequence;
    private final boolean hasErrorHandler;

    /** It stands at the record that ends the next turn, and is null if no other shard takes turns with this one. */
    private final @Nullable LookAhead turnEnds;

    /** Whether the factory's call and the start hook are gone with the journal's start, and have yet to be made up for. */
    private boolean startOwed;

    private boolean ended;
    private boolean hasInstance;
    private boolean threwAsRecorded;
    private long now = Long.MIN_VALUE;
    private long lastReading;
    private long stride;

    public JournalSource(
            Worker worker,
            JournalCursor cursor,
            FrameCopy copy,
            @Nullable LookAhead turnEnds,
            boolean startGone,
            long lastSequence,
            boolean hasErrorHandler) {
        this.worker = worker;
        this.keyed = worker.source(KeyedWorker.class);
        this.cursor = cursor;
        this.copy = copy;
        this.turnEnds = turnEnds;
        this.startOwed = startGone;
        this.lastSequence = lastSequence;
        this.hasErrorHandler = hasErrorHandler;
        if (turnEnds != null) {
            turnEnds.next();
        }
    }

    static WorkerContext.StartReason startReasonOf(int detail) {
        return switch (detail) {
            case Records.AFTER_ERROR -> WorkerContext.StartReason.AFTER_ERROR;
            case Records.AFTER_STALL -> WorkerContext.StartReason.AFTER_STALL;
            default -> WorkerContext.StartReason.POOL_START;
        };
    }

    /** Plays the records up to the next that has a time, and that one. The journal, not the limit, says where a turn ends. */
    @Override
    public int poll(Invoker invoker, int limit) {
        for (RecordType type; cursor.nextSequence <= lastSequence && (type = cursor.peek()) != null; ) {
            if (startOwed && type != RecordType.CHECKPOINT) {
                makeUpForStart(type);
            }
            if (type.hasTime()) {
                now = cursor.record().place();
            }
            play(type, invoker);
            if (type.hasTime() && turnEnds != null) {
                turnEnds.next();
                return 1;
            }
        }
        ended = true;
        return 0;
    }

    private void makeUpForStart(RecordType next) {
        startOwed = false;
        if (next != RecordType.FACTORY) {
            create(cursor.startReason);
        }
        if (next != RecordType.FACTORY && next != RecordType.START) {
            start();
        }
    }

    /** Each step leaves its record before it calls user code, which may read the clock readings that follow. */
    final void play(RecordType type, Invoker invoker) {
        int detail = cursor.record().detail();
        long value = cursor.record().value();
        threwAsRecorded = false;
        switch (type) {
            case FRAME, CONFLATED_FRAME -> playFrame(invoker);
            case START -> playHook(this::start);
            case BATCH_END -> playHook(invoker::onBatchEnd);
            case TICK -> playHook(() -> invoker.onTick(value));
            case STOP -> playHook(() -> worker.instance().stop());
            case RETIREMENT -> {
                Key key = cursor.key();
                playHook(() -> invoker.onKeyRetired(key));
            }
            case TIMER -> {
                Key key = cursor.key();
                lastReading = Math.max(lastReading, value);
                playHook(() -> {
                    if (keyed != null) {
                        keyed.fire(invoker, key, detail, value);
                    }
                });
            }
            case FACTORY -> {
                cursor.advance();
                create(detail);
            }
            case HANDLER_LOST -> loseHandler();
            default -> cursor.advance();
        }
    }

    private void create(int reason) {
        if (hasInstance && reason == Records.AFTER_STALL) {
            worker.instance().markAbandoned();
        }
        hasInstance = true;
        worker.renew(startReasonOf(reason));
        Throwable thrown = worker.instance().prepare();
        if (thrown != null && !threwAsRecorded) {
            throw Threads.rethrow(thrown);
        }
    }

    private void start() {
        Throwable thrown = worker.instance().start();
        if (thrown != null) {
            throw Threads.rethrow(thrown);
        }
    }

    private void playFrame(Invoker invoker) {
        requireHandler();
        FrameView frame = copy.show(cursor);
        cursor.advance();
        long errorHandlerFailures = worker.counters().callbackErrors();
        invoker.deliver(frame, invoker.callOf(Activity.FRAME));
        frame.end();
        Throwable thrown = invoker.takeFailure();
        if (thrown != null && !isExpectedThrow()) {
            boolean handled = hasErrorHandler && worker.counters().callbackErrors() == errorHandlerFailures;
            if (!handled || thrown instanceof Error) {
                throw Threads.rethrow(thrown);
            }
        }
    }

    private void playHook(Runnable call) {
        requireHandler();
        cursor.advance();
        try {
            call.run();
        } catch (RuntimeException | Error e) {
            if (!isExpectedThrow()) {
                throw e;
            }
        }
    }

    /** Whether the call that has just thrown did so when it was recorded. */
    boolean isExpectedThrow() {
        return threwAsRecorded;
    }

    private void requireHandler() {
        cursor.record().require(worker.instance().isPrepared(), "the call comes before its handler was made");
    }

    private void loseHandler() {
        if (keyed != null) {
            keyed.loseHandler(cursor.key(), cursor.record().detail() == Records.AFTER_STALL);
        }
        cursor.advance();
    }

    /** Steps over the records that can stand among a call's readings of the clock. Returns the type of the next. */
    final @Nullable RecordType skipCheckpoint() {
        for (RecordType type = cursor.peek(); ; type = cursor.peek()) {
            if (type != RecordType.CHECKPOINT && type != RecordType.REDELIVERY && type != RecordType.THREW) {
                return type;
            }
            threwAsRecorded |= type == RecordType.THREW
                    || (type == RecordType.REDELIVERY && cursor.record().detail() == Records.THREW);
            cursor.advance();
        }
    }

    @Override
    public void threw() {
        while (skipCheckpoint() == RecordType.CLOCK) {
            cursor.advance();
        }
        if (threwAsRecorded && cursor.peek() == RecordType.HANDLER_LOST) {
            loseHandler();
        }
    }

    /**
     * Returns the running call's next reading. Beyond the recorded ones, as in a call that was cut short, time runs on ever
     * faster, so that a loop which waits for it ends.
     */
    @Override
    public long clockRead(long unused) {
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

    @Override
    public boolean hasWork() {
        return !ended;
    }

    /** Sets the reading from which time runs on, if a call has none recorded. */
    final void setLastReading(long nanos) {
        lastReading = nanos;
    }

    public final Worker worker() {
        return worker;
    }

    public long lastReading() {
        return lastReading;
    }

    /** The time of the last record played that has one. */
    public long now() {
        return now;
    }

    /** When its next turn ended. */
    public long turnEnd() {
        return turnEnds == null ? 0 : turnEnds.time();
    }
}
