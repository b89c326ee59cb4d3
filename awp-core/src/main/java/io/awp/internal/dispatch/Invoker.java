package io.awp.internal.dispatch;

import io.awp.ErrorPolicy;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.RejectedException;
import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.Activity;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.event.RateLimit;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.ShardFlags;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The only caller of a worker's user code. Around each call it publishes a ticket for the supervisor, tells the {@link
 * CallObserver}, keeps the budget and deals with what is thrown.
 *
 * <p>It outlives restarts. A call that is abandoned comes back as {@link CallAbandoned}, from {@link CallState#leave}, so
 * nothing after that line runs on the old thread. Between the ticket and that line, this class touches only local variables.
 */
public final class Invoker extends Padded {
    /** In place of the commit time of a frame that the metrics do not sample. */
    static final long NOT_SAMPLED = Long.MIN_VALUE;

    private static final VarHandle PROCESSED = Handles.field(MethodHandles.lookup(), "processed", long.class);
    private static final long NO_SEQUENCE = -1;

    /** User code, with its argument. One that captures nothing is not allocated. */
    public interface Callback<T> {
        void run(T target, long value) throws Exception;
    }

    private volatile long processed;

    /** The frames that had been finished, less those that have failed since, when the batch hook was last called. */
    private long processedAtBatchEnd;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private final Worker worker;
    private final PoolContext context;
    private final PoolConfig.Callbacks callbacks;
    private final ShardFlags flags;
    private final int index;
    private final RateLimit callbackErrorEvents = new RateLimit();
    private final RateLimit budgetEvents = new RateLimit();

    private EventLoop loop;
    private CallState calls;
    private FrameHandler handler = frame -> {};
    private @Nullable CallObserver observer;

    /** It is set only while some key is held. */
    private @Nullable Isolator isolator;

    /**
     * The views of the frames that have failed the shard and that their sources keep, each with how often the shard had been
     * reopened by then. Another source's frame may fail before one has had its turn again.
     */
    private final IdentityHashMap<FrameView, Integer> kept = new IdentityHashMap<>(2);

    /** Whether any of those, or a budget, takes each frame off the short way. */
    private boolean watched;

    /** While this is set, calls only rebuild state: they count for nothing, and a throw goes to their source alone. */
    private volatile boolean replaying;

    private boolean flushFailed;

    /** Whether a source has had to wait for a held key in this turn. */
    private boolean heldUp;

    // These say what the latest calls were about, for whoever finds the worker held in one.
    private @Nullable FrameView lastFrame;
    private @Nullable Key hookKey;

    /** What a frame's call has thrown, if that ends the worker's turn. */
    private @Nullable Throwable failure;

    /** What it has last thrown on from user code, in a threadless pool. */
    private @Nullable Throwable rethrown;

    /** The frame of a call that was given up on, until the error handler has had it; and why it was. */
    private volatile @Nullable FrameView unfinished;

    private @Nullable Throwable unfinishedCause;

    @SuppressWarnings("NullAway") // It is attached to a loop before its first call.
    Invoker(Worker worker, PoolContext context, ShardFlags flags, int index) {
        this.worker = worker;
        this.context = context;
        this.callbacks = context.config().callbacks();
        this.flags = flags;
        this.index = index;
        updateWatched();
    }

    private void updateWatched() {
        watched = observer != null
                || isolator != null
                || !kept.isEmpty()
                || callbacks.handlerBudget() != PoolConfig.NEVER;
    }

    // Frames and tasks.

    /** Returns what to pass to {@link #deliver} for a kind of frame. */
    public int callOf(Activity activity) {
        return CallState.call(activity, index);
    }

    /** Whether another call may begin in this turn. */
    public boolean mayCall() {
        return failure == null && !flags.has(ShardFlags.STOPPED) && !loop.hasChanged();
    }

    /**
     * Hands a frame to the handler, or runs its task. Returns true if the source is done with it, and false if
     * it must stay where it is. If the source must stop, the shard's flags have changed and {@link #mayCall} is false.
     */
    public boolean deliver(FrameView frame, int call) {
        return watched ? deliver(frame, call, NOT_SAMPLED) : conclude(frame, call, run(frame, call));
    }

    /** Does the same for a frame that the metrics may sample. It is apart so that the other stays small enough to inline. */
    boolean deliver(FrameView frame, int call, long committedAt) {
        Isolator.Verdict verdict = watched ? admit(CallState.activity(call), frame) : Isolator.Verdict.PASS;
        if (verdict != Isolator.Verdict.PASS) {
            return verdict == Isolator.Verdict.HELD;
        }
        boolean timed = committedAt != NOT_SAMPLED || callbacks.handlerBudget() != PoolConfig.NEVER;
        long began = timed ? System.nanoTime() : 0;
        Throwable thrown = run(frame, call);
        if (timed) {
            measure(frame, call, committedAt, began, thrown);
        }
        return conclude(frame, call, thrown);
    }

    /** Makes the call, and returns what it threw. */
    private @Nullable Throwable run(FrameView frame, int call) {
        if (lastFrame != frame) {
            // Storing a reference costs a garbage collector's barrier.
            lastFrame = frame;
        }
        Runnable task = frame.taskOrNull();
        FrameHandler target = handler;
        CallState state = calls;
        Throwable thrown = null;
        long ticket = state.enter(call);
        try {
            if (task == null) {
                target.onFrame(frame);
            } else {
                task.run();
            }
        } catch (Throwable t) {
            thrown = t;
            state.noteThrow(ticket, t);
        }
        state.leave(ticket);
        return thrown;
    }

    /** Counts a frame whose call is over, or deals with its failure. It returns as {@link #deliver} does. */
    public boolean conclude(FrameView frame, int call, @Nullable Throwable thrown) {
        if (thrown != null) {
            return fail(frame, CallState.activity(call), thrown);
        }
        PROCESSED.setRelease(this, (long) PROCESSED.get(this) + 1);
        return true;
    }

    /** Decides whether a frame's call is made now. {@code HELD} also stands for a failed frame that is skipped. */
    private Isolator.Verdict admit(Activity call, FrameView frame) {
        Integer failedAt = kept.isEmpty() ? null : kept.remove(frame);
        if (failedAt != null) {
            updateWatched();
            if (worker.shard().skipsFrameFailedAt(failedAt)) {
                if (observer != null) {
                    observer.frameKept(call, frame, true);
                }
                worker.counters().countError();
                return Isolator.Verdict.HELD;
            }
        }
        Isolator.Verdict verdict = isolator == null ? Isolator.Verdict.PASS : isolator.admit(call, frame);
        heldUp |= verdict == Isolator.Verdict.WAIT;
        return observer == null || observer.beforeFrame(call, frame) ? verdict : Isolator.Verdict.WAIT;
    }

    private void measure(FrameView frame, int call, long committedAt, long began, @Nullable Throwable thrown) {
        long lasted = System.nanoTime() - began;
        if (committedAt != NOT_SAMPLED && !(thrown instanceof Error)) {
            Objects.requireNonNull(worker.counters().samples()).record(frame.key(), began - committedAt, lasted);
        }
        keepBudget(CallState.activity(call), frame.key(), frame.sequence(), lasted);
    }

    private boolean fail(FrameView frame, Activity call, Throwable thrown) {
        if (replaying) {
            Objects.requireNonNull(observer).threw();
            failure = thrown;
            return true;
        }
        // A call that has failed the shard itself, by emitting too much, is kept under any policy.
        boolean keeps = callbacks.failsShard() || thrown == worker.shard().failure();
        if (keeps) {
            worker.takeBack();
        }
        // It is read first, as the shard may be reopened as soon as it has failed.
        int reopenings = worker.shard().reopenings();
        if (observer != null) {
            observer.threw();
            if (keeps) {
                observer.frameKept(call, frame, false);
            }
        }
        boolean fatal = endsState(thrown);
        if (fatal) {
            worker.callLost(call, frame.key(), false);
        }
        Throwable fromErrorHandler = report(frame, thrown);
        if (keeps) {
            kept.put(frame, reopenings);
            updateWatched();
        } else {
            worker.counters().countError();
            if (thrown instanceof RejectedException refusal
                    && !context.config().threadless()
                    && (refusal.reason() == RejectedException.Reason.CLOSED
                            || refusal.reason() == RejectedException.Reason.SELF_WAIT)) {
                worker.counters().countRefusedHandOff();
            }
        }
        if (fatal || context.config().threadless()) {
            failure = fromErrorHandler != null && context.config().threadless() ? fromErrorHandler : thrown;
            flags.announce();
        }
        return !keeps;
    }

    /** Fails the shard on account of a frame that its source keeps, with no call. */
    public void refuse(FrameView frame, Throwable cause) {
        kept.put(frame, worker.shard().reopenings());
        processedAtBatchEnd--;
        updateWatched();
        context.fail(worker.shard(), cause);
    }

    /** Whether a throw costs the handler that it came from. */
    private boolean endsState(Throwable thrown) {
        return thrown instanceof Error && callbacks.errorPolicy() == ErrorPolicy.RESTART;
    }

    /** Applies the error policy to a failed frame, and passes it to the error handler. Returns what that throws. */
    private @Nullable Throwable report(FrameView frame, Throwable thrown) {
        if (callbacks.failsShard()) {
            context.fail(worker.shard(), thrown);
        }
        lastFrame = frame;
        processedAtBatchEnd--;
        return attempt(
                Activity.ERROR_HANDLER,
                null,
                0,
                0,
                (errors, unused) -> errors.onError(frame, thrown),
                context.errorHandler());
    }

    /** Returns what has ended this turn, if anything, and lets calls begin again. */
    public @Nullable Throwable takeFailure() {
        Throwable thrown = failure;
        if (thrown != null) {
            failure = null;
        }
        return thrown;
    }

    // Hooks and other callbacks.

    /** Calls the batch hook, if a frame has been finished since it was last called. */
    public void endBatch() {
        long count = (long) PROCESSED.get(this);
        if (flushFailed ? !flags.has(ShardFlags.STOPPED) : count != processedAtBatchEnd) {
            processedAtBatchEnd = count;
            if (flushFailed) {
                flushFailed = false;
            }
            onBatchEnd();
        }
    }

    /** Whether the last batch hook has failed the shard. It is then called again once that is reopened. */
    public boolean hasFailedFlush() {
        return flushFailed;
    }

    public void onBatchEnd() {
        call(Activity.BATCH_HOOK, null, 0, 0, (target, unused) -> target.onBatchEnd(), handler);
    }

    public void onTick(long nowNanos) {
        call(Activity.TICK_HOOK, null, 0, nowNanos, FrameHandler::onTick, handler);
    }

    public void onKeyRetired(Key key) {
        call(Activity.RETIRE_HOOK, key, 0, 0, (target, unused) -> target.onKeyRetired(key), handler);
    }

    /**
     * Makes a call that has no frame. A throw is reported, and in a threadless pool also thrown on.
     *
     * @param detail one more argument for the observer
     * @return whether the call returned normally
     */
    public <T> boolean call(
            Activity activity, @Nullable Key key, int detail, long value, Callback<T> callback, T target) {
        Throwable thrown = attempt(activity, key, detail, value, callback, target);
        if (thrown != null && (context.config().threadless() || replaying)) {
            throw rethrow(thrown);
        }
        return thrown == null;
    }

    /** Does {@link #call}, and returns what was thrown. A factory's throw is left to the caller to report. */
    <T> @Nullable Throwable attempt(
            Activity activity, @Nullable Key key, int detail, long value, Callback<T> callback, T target) {
        CallObserver watcher = activity.isHook() ? observer : null;
        if (watcher != null) {
            watcher.beforeHook(activity, key, detail, value);
        }
        if (hookKey != key) {
            hookKey = key;
        }
        boolean budgeted = watched && activity.kind() == Activity.Kind.KEY_HOOK;
        boolean factory = activity == Activity.FACTORY || activity == Activity.AGENT_FACTORY;
        long began = budgeted ? System.nanoTime() : 0;
        CallState state = calls;
        Throwable thrown = null;

        long ticket = state.enter(callOf(activity));
        try {
            callback.run(target, value);
        } catch (Throwable t) {
            thrown = t;
            state.noteThrow(ticket, t);
        }
        state.leave(ticket);

        if (budgeted) {
            keepBudget(activity, key, NO_SEQUENCE, System.nanoTime() - began);
        }
        if (thrown != null) {
            if (watcher != null) {
                watcher.threw();
            }
            if (!factory && !replaying) {
                hookFailed(activity, key, thrown);
            }
        }
        if (observer != null && activity != Activity.SNAPSHOT) {
            observer.returned();
        }
        return thrown;
    }

    /** Throws on what user code has thrown, and remembers it, so that it is not taken for a fault of the library. */
    RuntimeException rethrow(Throwable thrown) {
        rethrown = thrown instanceof Error || thrown instanceof RuntimeException
                ? thrown
                : new UndeclaredThrowableException(thrown, Text.of(thrown));
        throw Threads.rethrow(rethrown);
    }

    void log(Activity activity, Throwable thrown) {
        context.log().warn(() -> activity + " of worker " + index + " threw", thrown);
    }

    /** Reports a throw from a call that has no frame, and applies the error policy. */
    public void hookFailed(Activity activity, @Nullable Key key, Throwable thrown) {
        if (activity.kind() == Activity.Kind.KEY_HOOK && endsState(thrown)) {
            worker.callLost(activity, key, false);
        }
        if (!context.config().threadless()) {
            log(activity, thrown);
        }
        worker.counters().countCallbackError();
        reportCallbackError(activity, thrown);
        if (callbacks.errorPolicy() == ErrorPolicy.FAIL_SHARD_STRICT) {
            flushFailed |= activity == Activity.BATCH_HOOK;
            context.fail(worker.shard(), thrown);
        }
    }

    void reportCallbackError(Activity activity, Throwable thrown) {
        if (callbackErrorEvents.tryPass() != RateLimit.REFUSED) {
            context.notifier()
                    .post(eventOfOwnCall(PoolEvent.Kind.CALLBACK_ERROR, activity, null)
                            .causedBy(thrown));
        }
    }

    /** Counts a call that has lasted over the budget, and reports one a second. */
    private void keepBudget(Activity activity, @Nullable Key key, long sequence, long nanos) {
        if (nanos > callbacks.handlerBudget()) {
            worker.counters().countBudgetViolation();
            if (budgetEvents.tryPass() != RateLimit.REFUSED) {
                Event event = eventOfOwnCall(PoolEvent.Kind.OVER_BUDGET, activity, key)
                        .lasting(nanos);
                context.notifier().post(sequence == NO_SEQUENCE ? event : event.at(sequence));
            }
        }
    }

    private Event eventOfOwnCall(PoolEvent.Kind kind, Activity activity, @Nullable Key key) {
        return worker.event(kind).blaming(CallSnapshot.of(activity.toString(), Thread.currentThread(), key, List.of()));
    }

    // A call that is given up on. The caller of these owns the worker while its thread is held in that call.

    /** The frame that a call has, if any. */
    @Nullable
    FrameView frameOf(Activity call) {
        return call.kind() == Activity.Kind.FRAME || call == Activity.ERROR_HANDLER ? lastFrame : null;
    }

    /** The key that a call is for, if any. */
    @Nullable
    Key keyOf(Activity call) {
        FrameView frame = frameOf(call);
        return frame != null ? frame.key() : call.isHook() ? hookKey : null;
    }

    /**
     * Leaves a call its frame, if it has one, and keeps a copy for the error handler or the shutdown report.
     *
     * @param cause what to tell the error handler, or null at a shutdown
     */
    void abandon(Activity call, @Nullable Throwable cause) {
        FrameView frame = frameOf(call);
        if (frame == null) {
            return;
        }
        if (call == Activity.ERROR_HANDLER && cause != null) {
            // The error handler has had the frame, and is not called for it again.
            worker.counters().countError();
            unfinished = null;
        } else {
            unfinishedCause = cause;
            unfinished = frame.copy();
        }
        frame.detach();
        frame.abandon();
    }

    /** Passes the frame of an abandoned call, if there is one, to the error handler. */
    void reportUnfinished() {
        FrameView frame = unfinished;
        if (frame != null) {
            var unused = report(frame, Objects.requireNonNull(unfinishedCause));
            worker.counters().countError();
            unfinished = null;
            frame.end();
            processedAtBatchEnd = processed;
        }
    }

    @Nullable
    FrameView unfinished() {
        return unfinished;
    }

    // Its state.

    void attach(EventLoop runner) {
        loop = runner;
        calls = runner.calls();
    }

    /** Sets the handler of a worker's new instance, which begins with an empty batch. */
    void setHandler(FrameHandler made) {
        handler = made;
        lastFrame = null;
        processedAtBatchEnd = processed;
    }

    /** Sets the observer, before the worker runs. */
    public void observeWith(CallObserver added) {
        observer = added;
        updateWatched();
    }

    /** Begins or ends a replay. Nothing has been counted before one. */
    public void setReplaying(boolean value) {
        replaying = value;
        processed = 0;
        processedAtBatchEnd = 0;
    }

    public boolean isReplaying() {
        return replaying;
    }

    /** Has an isolator see each frame, or with null, no longer. */
    public void divertTo(@Nullable Isolator holder) {
        isolator = holder;
        updateWatched();
    }

    /** Whether a key's calls are being held back. */
    public boolean holds(Key key) {
        return isolator != null && isolator.holds(key);
    }

    public boolean holdsAnyKey() {
        return isolator != null;
    }

    /** Returns whether a source has had to wait for a held key since this was last called. */
    boolean takeHeldUp() {
        boolean was = heldUp;
        heldUp = false;
        return was;
    }

    public @Nullable CallObserver observer() {
        return observer;
    }

    /** Returns a recent time on the pool's clock, which may be user code. */
    public long readClock() {
        return callbacks.clock() == null
                ? loop.now() + worker.clockOffset()
                : worker.instance().readUserClock();
    }

    boolean hasRethrown(Throwable thrown) {
        return thrown == rethrown;
    }

    EventLoop loop() {
        return loop;
    }

    long processed() {
        return processed;
    }
}
