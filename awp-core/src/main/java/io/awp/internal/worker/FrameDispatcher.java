package io.awp.internal.worker;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingNotes;
import io.awp.internal.ring.RingReader;
import io.awp.internal.routing.KeyTable;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.ShardRing;
import io.awp.internal.shard.UnprocessedRecord;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A frame's way out of a shard. It is the ring's reader and also the {@link Frame} that the handler sees, so all that a
 * worker touches for a frame lies in this object and its thread's {@link CallState}. It takes no locked instruction,
 * unless several workers share the ring.
 *
 * <p>The view is open for as long as it holds a record. Each start of a worker has a dispatcher of its own, so a call that
 * was given up on keeps its frame.
 */
public final class FrameDispatcher extends RingReader implements Frame {
    private static final VarHandle PROCESSED = Handles.field(MethodHandles.lookup(), "processed", long.class);
    private static final VarHandle BUSY_NANOS = Handles.field(MethodHandles.lookup(), "busyNanos", long.class);

    private volatile long processed;
    private volatile long busyNanos;

    /** The number of the shard's frames in earlier rings. */
    private long firstSequence;

    /** The greatest depth that it has told the shard of. */
    private long maxDepth;

    /** The frames finished when the batch hook was last called. */
    private long finishedAtBatchEnd;

    private long failed;

    /** The value of {@link #finishedAtBatchEnd} when the tail was last read. */
    private long depthSampledAt = -1;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    final WorkerInstance instance;
    private final Worker worker;
    private final Shard shard;
    private final ShardFlags flags;
    private final KeyTable keys;
    private final int handlerCall;
    private final int batchCall;
    private final long budgetNanos;

    /** Whether frames may take the short way, through {@link #dispatchRun}. */
    private final boolean plain;

    private @Nullable CallRecorder recorder;

    /** Whether the worker needs a turn in every pass, whatever its ring and flags say. */
    boolean alwaysDue = true;

    FrameHandler handler = frame -> {};

    /** Set when the frame outlasts its place in the shard's order, after which its key's id may be reused. */
    private volatile @Nullable Key fixedKey;

    FrameDispatcher(WorkerInstance instance, Worker worker) {
        super(worker.shard().rings().first());
        this.instance = instance;
        this.worker = worker;
        this.shard = worker.shard();
        this.flags = shard.flags();
        this.keys = worker.context.keys();
        this.handlerCall = CallState.call(Activity.HANDLER, worker.index());
        this.batchCall = CallState.call(Activity.BATCH_HOOK, worker.index());
        this.budgetNanos = worker.context.config().callbacks().handlerBudget();
        this.plain = budgetNanos == PoolConfig.NEVER && !isShared();
    }

    /** Comes before the first frame. */
    void recordWith(CallRecorder added) {
        recorder = added;
    }

    /** A quick look at whether the worker has anything to do. */
    boolean isDue() {
        return alwaysDue || Header.isReady(peek()) || flags.has(ShardFlags.ATTENTION);
    }

    /**
     * Takes up to {@code limit} records, and returns how many. An {@link Error} from a call is thrown on once it is
     * counted, as is anything in a threadless pool.
     */
    int dispatch(EventLoop loop, int limit) {
        int records = 0;
        while (records < limit) {
            long word = peek();
            // Read after the word: a halt, an urgent task, a barrier or a move from before this frame's commit must
            // come first.
            int seen = flags.get();
            if (!Header.isReady(word) || (seen & (ShardFlags.HALTED | ShardFlags.URGENT)) != 0 || loop.hasChanged()) {
                break;
            }
            long barrier = (seen & ShardFlags.BARRIERS) == 0 ? Long.MAX_VALUE : worker.barriers.nextPosition(worker);
            if (position() >= barrier) {
                break;
            }
            boolean roomWanted = (seen & ShardFlags.ROOM_WANTED) != 0;
            if (recorder != null && !recorder.prepare(Header.length(word))) {
                break;
            }
            if (plain && Header.kind(word) == Header.FRAME) {
                records += dispatchRun(loop.calls, word, seen, roomWanted ? 1 : limit - records, barrier);
            } else if (take(word)) {
                records++;
                dispatchOther(loop.calls, word);
            }
            if (isReleaseDue() || flags.has(ShardFlags.ROOM_WANTED)) {
                releaseRoom();
            }
        }
        return records;
    }

    /** The short way: frames in a row, for as long as the shard's flags stay as they were. Returns how many. */
    private int dispatchRun(CallState calls, long firstWord, int seen, int limit, long barrier) {
        long end = Math.min(runEnd(), barrier);
        long position = position();
        long word = firstWord;
        int frames = 0;
        CallRecorder recorder = this.recorder;
        while (true) {
            if (recorder != null && !recorder.ringRecord(ring(), position, word, firstSequence + frames())) {
                return frames;
            }
            begin(offset(position), word);
            frames++;
            long ticket = calls.enter(handlerCall);
            try {
                handler.onFrame(this);
            } catch (Throwable t) {
                calls.leave(ticket);
                fail(calls, t);
                return frames;
            }
            calls.leave(ticket);
            end();
            position += Header.span(word);
            finishFrame(position);
            countProcessed();
            if (frames == limit || position >= end) {
                return frames;
            }
            word = wordAt(offset(position));
            if (Header.kind(word) != Header.FRAME || flags.get() != seen) {
                return frames;
            }
        }
    }

    /** The long way: an aborted record, a task, a call that is timed, or any record of a shared ring. */
    private void dispatchOther(CallState calls, long word) {
        if (!Header.isAccepted(word)) {
            finish(word);
            return;
        }
        RingNotes notes = ring().notes();
        boolean isTask = Header.state(word) == Header.TASK;
        boolean timed = Header.isTimed(word) || budgetNanos != PoolConfig.NEVER;
        Throwable failure = null;
        begin(offset(position()), word);
        if (recorder != null) {
            recorder.ringRecord(ring(), position(), word, sequence());
        }
        long began = timed ? System.nanoTime() : 0;
        long ticket = calls.enter(isTask ? CallState.call(Activity.TASK, worker.index()) : handlerCall);
        try {
            if (isTask) {
                notes.task(position()).run();
            } else {
                handler.onFrame(this);
            }
        } catch (Throwable t) {
            failure = t;
        }
        long lasted = timed ? System.nanoTime() - began : 0;
        calls.leave(ticket);
        if (Header.isTimed(word) && !(failure instanceof Error)) {
            Objects.requireNonNull(worker.counters().samples()).record(key(), began - notes.time(position()), lasted);
        }
        if (lasted > budgetNanos) {
            worker.overBudget(CallState.activity(ticket), key(), sequence(), lasted);
        }
        if (failure != null) {
            fail(calls, failure);
            return;
        }
        finishRecord();
        countProcessed();
    }

    private void fail(CallState calls, Throwable failure) {
        Throwable fatal = instance.handleFailure(calls, this, failure);
        dropHeld();
        if (fatal != null) {
            releaseRoom();
            throw Threads.rethrow(fatal);
        }
    }

    /** Counts the record that it holds, if any, as failed. */
    void dropHeld() {
        if (isOpen()) {
            finishRecord();
            countFailed();
        }
    }

    void countProcessed() {
        PROCESSED.setRelease(this, (long) PROCESSED.get(this) + 1);
    }

    void countFailed() {
        failed++;
        worker.counters().countError();
    }

    private void finishRecord() {
        long word = commitWord();
        if (Header.state(word) == Header.TASK) {
            ring().notes().setTask(position(), null);
        }
        end();
        finish(word);
    }

    void releaseRoom() {
        Ring ring = ring();
        long unreleased = position() - ring.head();
        // Reading the tail takes its cache line from the producers, so that is only for a long batch's first release.
        if (isReleaseDue() && depthSampledAt != finishedAtBatchEnd) {
            depthSampledAt = finishedAtBatchEnd;
            unreleased = ring.depthBytes();
        }
        if (unreleased > maxDepth) {
            maxDepth = unreleased;
            shard.counters().sawDepth(unreleased);
        }
        release();
        shard.signalRoom();
    }

    /** Calls the batch hook, if a frame has been finished since it was last called. */
    void endBatch(CallState calls) {
        long finished = (long) PROCESSED.get(this) + failed;
        if (finished != finishedAtBatchEnd) {
            finishedAtBatchEnd = finished;
            if (recorder != null) {
                recorder.batchEnd();
            }
            long ticket = calls.enter(batchCall);
            try {
                handler.onBatchEnd();
            } catch (Throwable t) {
                instance.leave(calls, ticket, t);
                return;
            }
            calls.leave(ticket);
            if (recorder != null) {
                recorder.returned();
            }
        }
    }

    /** Goes on in another ring of the shard. */
    void follow(ShardRing next) {
        moveTo(next);
        firstSequence = next.firstSequence();
    }

    /** Takes the place of a dispatcher that has released or abandoned it. It allocates nothing. */
    void takeOver(FrameDispatcher old) {
        ShardRing ring = (ShardRing) old.ring();
        follow(ring);
        if (ring.hasEnded() && !isShared()) {
            stop();
        }
        processed = old.processed;
        finishedAtBatchEnd = old.processed;
        busyNanos = old.busyNanos;
    }

    /** The record that it holds, if any. */
    @Nullable
    UnprocessedRecord held() {
        return isOpen() ? new UnprocessedRecord(ring(), position(), commitWord(), sequence()) : null;
    }

    /** Leaves the held frame, if any, to a call that was given up on. It allocates nothing. */
    void leaveToCall() {
        if (isOpen()) {
            fixedKey = key();
        }
        abandon();
    }

    long processed() {
        return processed;
    }

    void addBusyNanos(long nanos) {
        BUSY_NANOS.setOpaque(this, (long) BUSY_NANOS.get(this) + nanos);
    }

    long busyNanos() {
        return busyNanos;
    }

    @Override
    public Key key() {
        // The table first: if it shows a later owner of the id, the fixed key is sure to be visible.
        Key current = keys.byId(keyId());
        Key fixed = fixedKey;
        return fixed != null ? fixed : current;
    }

    @Override
    public long sequence() {
        requireOpen();
        return firstSequence + frames();
    }

    @Override
    public boolean isAbandoned() {
        return instance.isAbandoned();
    }

    @Override
    public String toString() {
        return DetachedFrame.describe(this, isOpen());
    }
}
