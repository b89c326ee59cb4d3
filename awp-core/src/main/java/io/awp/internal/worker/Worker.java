package io.awp.internal.worker;

import io.awp.ErrorPolicy;
import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.WorkerContext;
import io.awp.WorkerMetrics;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.config.Pinning;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.CallSnapshot;
import io.awp.internal.event.Event;
import io.awp.internal.event.RateLimit;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.ConflationQueue;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardWorker;
import io.awp.internal.shard.UnprocessedRecord;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * A shard's reader: the state that outlives any thread and any restart. Its {@link WorkerInstance} holds the user's code,
 * and an {@link EventLoop} runs that. One thread at a time owns it, as {@link CallState} decides; any thread may read the
 * counters.
 */
public final class Worker implements ShardWorker {
    static final int NO_THREAD = -1;

    /** In place of the sequence of a call that has no frame. */
    static final long NO_SEQUENCE = -1;

    final PoolContext context;
    final Barriers barriers;
    private final WorkerGroup group;
    private final Shard shard;
    private final int index;
    private final WorkerCounters counters;
    private final RateLimit callbackErrorEvents = new RateLimit();
    private final RateLimit budgetEvents = new RateLimit();
    private @Nullable WorkerExtension extension;

    /** Null unless the pool records. */
    @Nullable
    CallRecorder recorder;

    // Its place among the threads, which changes under the group's lock.
    volatile @Nullable EventLoop loop;
    volatile int thread;

    /** The thread that it was last put on by choice, rather than by a rescue. */
    volatile int home;

    /** The thread that it is to move to, or {@link #NO_THREAD}. */
    volatile int destination = NO_THREAD;

    volatile int cpu = Pinning.UNPINNED;
    volatile WorkerInstance instance;

    /** The frame of a call that was given up on, until the error handler has had it; and why it was. */
    volatile @Nullable UnprocessedRecord unfinished;

    @Nullable
    Throwable unfinishedError;

    /** The first barrier that it has yet to pass. */
    volatile Barriers.@Nullable Barrier nextBarrier;

    /** A barrier whose hook is being called. */
    Barriers.@Nullable Barrier passing;

    /** The key of the timer hook that was called last. */
    @Nullable
    Key hookKey;

    /** The shard is closed, and its last frame has been taken. */
    boolean drained;

    @SuppressWarnings("NullAway") // The instance only keeps the reference.
    Worker(PoolContext context, WorkerGroup group, Shard shard, Barriers barriers, int index) {
        this.context = context;
        this.group = group;
        this.shard = shard;
        this.barriers = barriers;
        this.index = index;
        this.counters = new WorkerCounters(context.config().rings().timing());
        this.thread = context.config().layout().firstThreadOf(index);
        this.home = thread;
        this.instance = new WorkerInstance(this, WorkerContext.StartReason.POOL_START, 0);
    }

    /** Makes the instance that is to replace the current one. */
    public WorkerInstance newInstance(WorkerContext.StartReason reason) {
        return new WorkerInstance(this, reason, instance.generation + 1);
    }

    /** The key that a call of this worker is for, if any. The caller must own the worker. */
    public @Nullable Key keyOf(Activity call) {
        UnprocessedRecord owed = unfinished;
        if (owed != null) {
            return owed.key(context.keys());
        }
        if (call == Activity.TIMER_HOOK) {
            return hookKey;
        }
        return passing != null ? passing.retired : instance.heldKey();
    }

    /** Sets the extension, before the worker runs. */
    public void extend(WorkerExtension added) {
        extension = added;
    }

    public @Nullable WorkerExtension extension() {
        return extension;
    }

    /** Sets the recorder, before the worker runs. */
    public void recordWith(CallRecorder added) {
        recorder = added;
    }

    public @Nullable CallRecorder recorder() {
        return recorder;
    }

    void distrust(@Nullable Key key, boolean abandoned) {
        if (extension != null && key != null) {
            extension.distrust(key, abandoned);
            // A retired key has no handler to lose, and its id must not be named again.
            if (recorder != null && (passing == null || passing.retired == null)) {
                recorder.handlerLost(key, abandoned);
            }
        }
    }

    /** Tells the recorder, if there is one. The step must capture nothing, so that it is not allocated. */
    void record(Consumer<CallRecorder> step) {
        if (recorder != null) {
            step.accept(recorder);
        }
    }

    /** The user's clock for ticks and timers, or null for the real one. */
    public @Nullable NanoClock clock() {
        return context.config().callbacks().clock();
    }

    /** Counts a call that has lasted over the budget, and reports one a second. */
    void overBudget(Activity activity, Key key, long sequence, long nanos) {
        counters.countBudgetViolation();
        try {
            if (budgetEvents.tryPass() != RateLimit.REFUSED) {
                var call = CallSnapshot.of(activity.toString(), Thread.currentThread(), key, new StackTraceElement[0]);
                Event event = event(PoolEvent.Kind.OVER_BUDGET).lasting(nanos).blaming(call);
                context.notifier().post(sequence == NO_SEQUENCE ? event : event.at(sequence));
            }
        } catch (OutOfMemoryError e) {
            context.notifier().countDropped();
        }
    }

    /** The ring whose head its call holds up, if any. The caller must own the worker. */
    public @Nullable Ring heldRing() {
        return instance.dispatcher.isOpen() ? instance.dispatcher.ring() : null;
    }

    /** The frame that was left over when a shutdown gave up on its call, or before the error handler had it. */
    public @Nullable UnprocessedRecord unfinished() {
        return unfinished;
    }

    /** Reports a throw from a hook, an agent or the error handler, and applies the error policy. It does not throw. */
    void callbackFailed(Activity activity, Throwable failure) {
        counters.countCallbackError();
        reportCallbackError(activity, failure);
        if (context.config().callbacks().errorPolicy() == ErrorPolicy.FAIL_SHARD_STRICT) {
            context.fail(shard, failure);
        }
    }

    void reportCallbackError(Activity activity, Throwable failure) {
        try {
            if (callbackErrorEvents.tryPass() != RateLimit.REFUSED) {
                var call = CallSnapshot.of(activity.toString(), Thread.currentThread(), null, new StackTraceElement[0]);
                context.notifier()
                        .post(event(PoolEvent.Kind.CALLBACK_ERROR).blaming(call).causedBy(failure));
            }
        } catch (OutOfMemoryError e) {
            context.notifier().countDropped();
        }
    }

    public Event event(PoolEvent.Kind kind) {
        return context.event(kind, shard).about(index, thread);
    }

    @Override
    public boolean wake() {
        EventLoop runner = loop;
        return runner != null && runner.idler.wake();
    }

    @Override
    public boolean wakeForFrame() {
        EventLoop runner = loop;
        return runner != null && runner.idler.wakeForFrame();
    }

    @Override
    public void endNap() {
        EventLoop runner = loop;
        if (runner != null) {
            runner.idler.endNap();
        }
    }

    /** Unparks its thread if that is parked though a frame waits, which a lost wake-up or a stack overflow can cause. */
    public void wakeIfOverlooked() {
        EventLoop runner = loop;
        if (runner != null && runner.isParked()) {
            Ring ring = shard.rings().first();
            long cursor = ring.cursor();
            ConflationQueue conflated = shard.conflation();
            if ((cursor < ring.tail() && Header.isReady(ring.word(cursor)))
                    || (conflated != null && conflated.hasNewKeys())) {
                LockSupport.unpark(runner.thread());
            }
        }
    }

    @Override
    public boolean isHeldUpByCaller() {
        EventLoop runner = loop;
        if (runner == null || runner.thread() != Thread.currentThread()) {
            return false;
        }
        // The supervisor would move it away from another worker's call.
        Actor caller = Actor.currentWorker();
        PoolConfig config = context.config();
        return config.threadless() || !config.supervision().enabled() || caller == null || caller == instance;
    }

    @Override
    public boolean isStartWaitingForCaller() {
        return Actor.currentWorker() instanceof WorkerInstance caller
                && caller.worker.group == group
                && caller.generation == 0
                && !caller.isPrepared();
    }

    @Override
    public Actor actor() {
        return instance;
    }

    public WorkerMetrics.State state() {
        EventLoop runner = loop;
        if (runner == null || instance.isAbandoned()) {
            return WorkerMetrics.State.STOPPED;
        }
        long ticket = runner.monitor().ticket();
        if (CallState.isCallOf(ticket, index)) {
            return runner.monitor().isStalled() ? WorkerMetrics.State.STALLED : WorkerMetrics.State.BUSY;
        }
        if (runner.isParked()) {
            return WorkerMetrics.State.PARKED;
        }
        boolean backlog = !context.config().threadless() && shard.rings().depthBytes() > 0;
        return backlog ? WorkerMetrics.State.BUSY : WorkerMetrics.State.IDLE;
    }

    public WorkerInstance instance() {
        return instance;
    }

    public @Nullable EventLoop loop() {
        return loop;
    }

    WorkerGroup group() {
        return group;
    }

    public Shard shard() {
        return shard;
    }

    public int index() {
        return index;
    }

    public int thread() {
        return thread;
    }

    public int home() {
        return home;
    }

    /** The thread that it is on, or on its way to. */
    public int nextThread() {
        int target = destination;
        return target == NO_THREAD ? thread : target;
    }

    public int cpu() {
        return cpu;
    }

    public WorkerCounters counters() {
        return counters;
    }

    public long processed() {
        return instance.dispatcher.processed();
    }

    /** The frames and tasks that it has finished, well or not. */
    public long finished() {
        return processed() + counters.errors();
    }

    public long busyNanos() {
        return instance.dispatcher.busyNanos();
    }

    /** The more often this is called, the more exact it is. */
    public long nanosSinceProgress() {
        return counters.progress().observe(finished());
    }

    @Override
    public String toString() {
        return "worker " + index + " of pool " + context.config().name();
    }
}
