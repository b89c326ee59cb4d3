package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.PoolEvent;
import io.awp.WorkerContext;
import io.awp.internal.concurrent.Handles;
import io.awp.internal.concurrent.Padded;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.Activity;
import io.awp.internal.event.Event;
import io.awp.internal.ring.Ring;
import io.awp.internal.shard.FrameView;
import io.awp.internal.shard.Shard;
import io.awp.internal.shard.ShardFlags;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A shard's reader, which outlives any thread and any restart. It joins its {@link Source}s to its {@link Invoker}, one turn
 * at a time: frames from the ring, frames from elsewhere, the batch hook, barriers and changes of ring, and last the sources
 * of other calls.
 *
 * <p>One thread at a time owns it, as {@link CallState} decides. Any thread may read its counters.
 */
public final class Worker extends Padded {
    static final int MAX_BATCH = 256;

    /** How soon a sleeping thread notices that the user's clock has moved. */
    private static final long CLOCK_POLL_NANOS = 1_000_000;

    /** How long its thread sleeps while its ring or a barrier waits for another source. */
    private static final long HELD_UP_NANOS = 1_000_000;

    /** How long its thread sleeps while its emits wait for room. */
    private static final long EMIT_RETRY_NANOS = 50_000;

    private static final VarHandle BUSY_NANOS = Handles.field(MethodHandles.lookup(), "busyNanos", long.class);

    private volatile long busyNanos;

    @SuppressWarnings("unused")
    private long q0, q1, q2, q3, q4, q5, q6, q7;

    private final PoolContext context;
    private final Shard shard;
    private final ShardFlags flags;
    private final int index;
    private final boolean threadless;
    private final WorkerCounters counters;
    private final Seat seat;
    private final Barriers.Cursor barriers;
    private final Invoker invoker;
    private final RingSource ring;
    private final Quota ringQuota;

    // Features add to these before the worker runs.
    private Source[] sources;
    private Quota[] frameSources;
    private Quota[] hookSources = {};
    private @Nullable Source intake;
    private @Nullable Source history;
    private @Nullable Isolator isolator;
    private @Nullable Emitter emitter;

    /** The source that has the worker to itself after its start hooks, until it is drained. */
    private @Nullable Source prologue;

    /** What the pool's default clock is ahead of {@link System#nanoTime()}. */
    private long clockOffset;

    private boolean emitsWait;

    /** Whether a barrier has had to wait for a source since its thread last slept. */
    private boolean barrierHeldUp;

    /** Whether its instance has started, and not yet begun to stop. */
    private boolean serving;

    /** Whether it needs a whole turn in every pass, whatever its ring and flags say. */
    private boolean alwaysDue;

    /** Whether other work of its own waits for its ring's batch. */
    private boolean sharesTurns;

    private boolean sharesWithFrames;

    private volatile WorkerInstance instance;

    @SuppressWarnings("NullAway") // Its parts only keep the reference.
    Worker(WorkerGroup group, Shard shard, Barriers barriers, int index) {
        this.context = group.context();
        this.shard = shard;
        this.flags = shard.flags();
        this.index = index;
        this.threadless = context.config().threadless();
        this.counters = new WorkerCounters(context.config().rings().timing());
        this.seat = new Seat(group, this, context.config().layout().firstThreadOf(index));
        this.barriers = barriers.newCursor();
        this.invoker = new Invoker(this, context, flags, index);
        this.ring = new RingSource(shard, context.keys(), this.barriers, invoker);
        this.ringQuota = new Quota(ring);
        Source urgent = new UrgentSource(shard);
        this.sources = new Source[] {ring, urgent};
        this.frameSources = new Quota[] {new Quota(urgent)};
        this.instance = new WorkerInstance(this, WorkerContext.StartReason.POOL_START, 0);
    }

    // Plugging in, before the worker runs.

    /**
     * Adds a source of frames or tasks, which takes turns with the ring.
     *
     * @param always whether it must be polled in every pass, and not only while a key is held
     */
    public void addFrameSource(Source source, boolean always) {
        sharesWithFrames |= always;
        sources = with(sources, source);
        frameSources = with(frameSources, new Quota(source));
    }

    /** Sets a source that makes no call, and only fills rings. It is polled in every pass, ahead of the ring. */
    public void takeInWith(Source filler) {
        sharesWithFrames = true;
        sources = with(sources, filler);
        intake = filler;
    }

    /** Adds a source of other calls, which come between batches. */
    public void addHookSource(Source source) {
        sources = with(sources, source);
        hookSources = with(hookSources, new Quota(source));
    }

    /** Lets the worker go on without a key that is stuck in a call. */
    public void isolateWith(Isolator holder) {
        isolator = holder;
    }

    /** Has the worker make only the calls of one source, from its handler's factory on. */
    public void playOnly(Source recorded) {
        history = recorded;
    }

    /** Has the worker make one source's calls after its start hooks, and serve only when that is drained. */
    public void catchUpWith(Source first, long offsetOfClock) {
        prologue = first;
        clockOffset = offsetOfClock;
        sources = with(sources, first);
    }

    public void emitWith(Emitter taker) {
        emitter = taker;
        sources = with(sources, taker);
    }

    private static <T> T[] with(T[] array, T element) {
        T[] longer = Arrays.copyOf(array, array.length + 1);
        longer[array.length] = element;
        return longer;
    }

    // A turn.

    /** A quick look at whether the worker has anything to do. */
    boolean isDue() {
        return !serving
                || alwaysDue
                || emitsWait
                || ring.hasWork()
                || flags.has(ShardFlags.ATTENTION)
                || hookSources.length > 0;
    }

    /** Whether a look at its ring alone is enough for a thread that spins. */
    boolean waitsOnRingAlone() {
        return serving && !alwaysDue && !emitsWait;
    }

    /**
     * Does what is due, and returns the amount of work: records, the agent's work, and other steps.
     *
     * <p>It is one long method on purpose. HotSpot does not inline a callee of over 325 bytecodes. A shorter one would be compiled,
     * with the handler inside, into each of the {@link EventLoop}'s loops, which takes the compiler seconds.
     */
    int takeTurn(EventLoop loop) {
        try {
            if (!serving) {
                return history != null ? history.poll(invoker, MAX_BATCH) : startOrStop(loop);
            }
            int work = intake == null ? 0 : intake.poll(invoker, loop.batchLimit());
            work += sharesTurns || loop.isShared() ? ringQuota.poll(this, loop) : ring.poll(invoker, loop.batchLimit());
            ring.endTurn();
            boolean more = alwaysDue || flags.has(ShardFlags.ATTENTION);
            if (more || invoker.holdsAnyKey()) {
                ring.releaseFinished();
                work += poll(frameSources, loop);
            }
            Throwable failure = invoker.takeFailure();
            if (failure != null) {
                return endWith(failure, loop);
            }
            invoker.endBatch();
            if (more || hookSources.length > 0) {
                work += serveBetweenBatches(loop);
            }
            return serving && emitsWait ? work + emitter().poll(invoker, MAX_BATCH) : work;
        } catch (CallAbandoned e) {
            throw e;
        } catch (Throwable t) {
            // Unless user code threw it, a step of the library is half done, and the shard cannot go on.
            Throwable earlier = shard.fault;
            shard.fault = t;
            if (history != null || invoker.hasRethrown(t)) {
                shard.fault = earlier;
            }
            if (threadless) {
                throw t;
            }
            serving = false;
            instance.die(t);
            context.fail(shard, t);
            return 1;
        }
    }

    private int poll(Quota[] quotas, EventLoop loop) {
        int work = 0;
        for (Quota quota : quotas) {
            work += quota.poll(this, loop);
        }
        return work;
    }

    private int serveBetweenBatches(EventLoop loop) {
        int steps = 0;
        if (flags.has(ShardFlags.ATTENTION) || ring.isShared()) {
            ring.releaseFinished();
            shard.signalRoom();
            // A barrier's hook that was abandoned or threw is not called twice.
            barriers.finishPassing();
            while (steps < MAX_BATCH && !flags.has(ShardFlags.STOPPED) && passBarrierOrRing()) {
                steps++;
            }
            if (isOver()) {
                // A threadless pool stops its workers in the shutdown call, which throws what the hooks throw.
                if (!threadless) {
                    stop(loop);
                }
                return steps;
            }
        }
        if (flags.has(ShardFlags.FAILED | ShardFlags.SETTLING)) {
            return steps;
        }
        return steps + poll(hookSources, loop) + instance.doDuties(loop);
    }

    /** Passes a barrier or leaves a drained ring, if the reader has come to either. Returns whether it had. */
    private boolean passBarrierOrRing() {
        var unused = ring.peek();
        if (!isBarrierDue()) {
            boolean advances = ring.canAdvance();
            if (advances) {
                ring.advance();
            }
            return advances;
        }
        // What was accepted before the barrier, but is not in the ring, must come first too.
        Key retired = barriers.nextRetired();
        if (flags.has(ShardFlags.URGENT)) {
            return false;
        }
        if (retired != null && !letGoOf(retired)) {
            barrierHeldUp = true;
            return false;
        }
        barriers.beginPassing();
        if (retired != null) {
            invoker.onKeyRetired(retired);
        }
        barriers.finishPassing();
        return true;
    }

    private boolean letGoOf(Key retired) {
        return Arrays.stream(sources).allMatch(source -> source.letGoOf(retired));
    }

    private boolean isBarrierDue() {
        return ring.position() >= barriers.nextPosition();
    }

    // Starting and stopping.

    private int startOrStop(EventLoop loop) {
        if (instance.death() != null) {
            stop(loop);
        } else if (prologue != null && instance.isStarted()) {
            return catchUp(prologue, loop);
        } else if (instance.isPrepared()) {
            serving = prologue == null;
            sharesTurns = instance.hasDuties() || (sharesWithFrames && !threadless);
            alwaysDue = sharesTurns || ring.isShared() || threadless;
            Throwable failure = instance.start();
            if (failure != null) {
                if (!instance.isReplacement() && !threadless) {
                    // The pool's start fails with it, or if that has stopped waiting, the shard alone.
                    context.fail(shard, failure);
                }
                endWith(failure, loop);
            }
        } else {
            invoker.reportUnfinished();
            // A first instance goes on even in a failed shard, as the pool's start waits for it.
            if (instance.isReplacement() && shard.failure() != null) {
                if (!isOver()) {
                    return 0;
                }
                stop(loop);
            } else {
                Throwable failure = loop.setUpFailure() != null ? loop.setUpFailure() : instance.prepare();
                if (failure != null) {
                    endWith(failure, loop);
                }
            }
        }
        // Starting up is no load.
        loop.readClock();
        return 1;
    }

    private int catchUp(Source first, EventLoop loop) {
        if (flags.has(ShardFlags.HALTED)) {
            if (!threadless) {
                stop(loop);
            }
            return 0;
        }
        int work = first.poll(invoker, loop.batchLimit());
        Throwable failure = invoker.takeFailure();
        if (failure != null) {
            return endWith(failure, loop);
        }
        if (first.isDrained()) {
            prologue = null;
            serving = true;
            invoker.endBatch();
            work++;
        }
        return work;
    }

    boolean isCatchingUp() {
        return prologue != null;
    }

    /** Ends the instance with what its user code has thrown. A threadless pool's caller gets that instead. */
    private int endWith(Throwable failure, EventLoop loop) {
        if (threadless) {
            throw invoker.rethrow(failure);
        }
        instance.die(failure);
        stop(loop);
        return 1;
    }

    /** Runs whichever stop hooks have not run yet, and leaves the loop. If a hook's throw gets out, call it again. */
    public void stop(EventLoop loop) {
        boolean sound = serving && instance.death() == null && shard.failure() == null;
        serving = false;
        for (int i = 0; sound && i < sources.length; i++) {
            sources[i].beforeStop(invoker);
        }
        ring.releaseFinished();
        instance.stop();
        seat.group().remove(this, loop);
        instance.markStopped();
    }

    /** Makes the instance that is to replace the current one. */
    public WorkerInstance newInstance(WorkerContext.StartReason reason) {
        return instance.successor(reason);
    }

    /** Replaces the instance on the worker's own thread, for a source that plays a restart again. */
    public void renew(WorkerContext.StartReason reason) {
        instance.attach(null);
        install(newInstance(reason));
        instance.attach(invoker.loop());
    }

    /** Changes the instance. The caller owns the worker. */
    void install(WorkerInstance next) {
        serving = false;
        instance = next;
    }

    /** Gives up on the call that its thread is held in. The cause is for the error handler, or null at a shutdown. */
    void abandon(Activity call, @Nullable Throwable cause) {
        Key key = invoker.keyOf(call);
        invoker.abandon(call, cause);
        callLost(call, call == Activity.ERROR_HANDLER || cause == null ? null : key, true);
    }

    /** Whether it can go on without the call that its thread is held in, and lose nothing. The caller owns the worker. */
    public boolean canIsolate(Activity call) {
        Key key = call.kind() == Activity.Kind.FRAME || call.kind() == Activity.Kind.KEY_HOOK
                ? invoker.keyOf(call)
                : null;
        return isolator != null && key != null && key.isRouted() && !instance.ownsSingleEnd();
    }

    /** Goes on without that call, and holds its key until it returns. */
    void isolate(Activity call, WorkerInstance next, long lastedNanos) {
        FrameView frame = invoker.frameOf(call);
        Key key = Objects.requireNonNull(invoker.keyOf(call));
        if (frame != null) {
            frame.detach();
        }
        instance.markIsolated(
                next, Objects.requireNonNull(isolator).isolate(key, call, frame, instance.thread(), lastedNanos));
        callLost(call, null, true);
    }

    public boolean hasIsolator() {
        return isolator != null;
    }

    void callLost(Activity call, @Nullable Key key, boolean abandoned) {
        for (Source source : sources) {
            source.callLost(call, key, abandoned);
        }
    }

    // What is left to do.

    /** Whether it will make no more calls, but for its stop hooks. */
    public boolean isOver() {
        if (flags.has(ShardFlags.HALTED)) {
            return true;
        }
        return ring.isDrained()
                && !flags.has(ShardFlags.BARRIERS)
                && Arrays.stream(sources).allMatch(Source::isDrained);
    }

    /** Whether a turn would make a call or pass a barrier. */
    public boolean hasBacklog() {
        boolean any = false;
        for (Source source : sources) {
            any |= source.hasWork();
        }
        return (any || isBarrierDue()) && !flags.has(ShardFlags.FAILED) && !isOver();
    }

    /** How long its thread may sleep. */
    long nanosUntilDue(long now) {
        boolean heldUp = invoker.takeHeldUp() || barrierHeldUp;
        barrierHeldUp = false;
        if (prologue != null && instance.isStarted() && !isOver()) {
            return prologue.hasWork() ? 0 : PoolConfig.NEVER;
        }
        if (isOver() || (!serving && !awaitsReopening())) {
            return 0;
        }
        long nanos = emitsWait && serving ? EMIT_RETRY_NANOS : PoolConfig.NEVER;
        for (int i = 0; alwaysDue && serving && i < sources.length; i++) {
            nanos = Math.min(nanos, sources[i].nanosUntilPoll(now));
        }
        return Math.min(nanos, nanosUntilCall(now, heldUp));
    }

    private long nanosUntilCall(long systemNanos, boolean heldUp) {
        long now = systemNanos + clockOffset;
        if (flags.has(ShardFlags.FAILED)) {
            return PoolConfig.NEVER;
        }
        if (hasBacklog() || ring.canAdvance()) {
            return heldUp ? HELD_UP_NANOS : 0;
        }
        if (flags.has(ShardFlags.SETTLING)) {
            return PoolConfig.NEVER;
        }
        long nanos = instance.nanosUntilAgent(systemNanos);
        long deadline = instance.nextTick();
        for (Source source : sources) {
            deadline = Math.min(deadline, source.nextDeadline());
        }
        if (deadline == PoolConfig.NEVER) {
            return nanos;
        }
        if (context.config().callbacks().clock() != null) {
            return Math.min(nanos, CLOCK_POLL_NANOS);
        }
        // The difference of two times that are far apart may overflow.
        return Math.min(nanos, deadline <= now ? 0 : deadline - now < 0 ? PoolConfig.NEVER : deadline - now);
    }

    /** Whether it is a replacement that makes its handler only once its failed shard is reopened. */
    private boolean awaitsReopening() {
        return flags.has(ShardFlags.FAILED)
                && instance.isReplacement()
                && !instance.isPrepared()
                && instance.death() == null
                && invoker.unfinished() == null;
    }

    /** The frame of a call that was given up on, unless the error handler has had it. */
    public @Nullable FrameView unfinished() {
        return invoker.unfinished();
    }

    /** The key that a call of this worker is for, if any. The caller owns the worker. */
    public @Nullable Key keyOf(Activity call) {
        return invoker.keyOf(call);
    }

    /** The ring whose head a call holds up, if any. The caller owns the worker. */
    public @Nullable Ring ringHeldBy(Activity call) {
        return ring.holds(invoker.frameOf(call)) ? ring.ring() : null;
    }

    // Emits.

    public Emitter emitter() {
        return Objects.requireNonNull(emitter);
    }

    /** Says whether its emitter needs a poll. */
    public void setEmitsWait(boolean any) {
        emitsWait = any;
    }

    void takeBack() {
        for (Source source : sources) {
            source.takeBack();
        }
    }

    /** Does {@link Emitter#withdraw}, if a frame's failure would take its emits back. The caller owns the worker. */
    public Runnable withdrawEmits() {
        return emitsWait && context.config().callbacks().failsShard()
                ? emitter().withdraw()
                : () -> {};
    }

    /** Does {@link Emitter#keep}. */
    public void keepEmits() {
        if (emitsWait) {
            emitter().keep();
        }
    }

    /** Does {@link Isolator#defer}. Any thread may call it. */
    public boolean defer(Runnable change) {
        return isolator != null && isolator.defer(change);
    }

    // Readings.

    public long clockOffset() {
        return clockOffset;
    }

    public Event event(PoolEvent.Kind kind) {
        return context.event(kind, shard).about(index, seat.thread());
    }

    public List<Source> sources() {
        return List.of(sources);
    }

    /** Returns the source of a class that a feature has added, if it has. */
    public <T extends Source> @Nullable T source(Class<T> type) {
        return Arrays.stream(sources)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElse(null);
    }

    public RingSource ring() {
        return ring;
    }

    public Invoker invoker() {
        return invoker;
    }

    public WorkerInstance instance() {
        return instance;
    }

    public Seat seat() {
        return seat;
    }

    public PoolContext context() {
        return context;
    }

    public Shard shard() {
        return shard;
    }

    public int index() {
        return index;
    }

    public WorkerCounters counters() {
        return counters;
    }

    public long processed() {
        return invoker.processed();
    }

    /** The frames and tasks that it has finished, well or not. */
    public long finished() {
        return processed() + counters.errors();
    }

    void addBusyNanos(long nanos) {
        BUSY_NANOS.setOpaque(this, (long) BUSY_NANOS.get(this) + nanos);
    }

    public long busyNanos() {
        return busyNanos;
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
