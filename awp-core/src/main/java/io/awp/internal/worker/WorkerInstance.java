package io.awp.internal.worker;

import io.awp.AgentFactory;
import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.UnprocessedRecord;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/**
 * One start of a {@link Worker}: its handler and agent, from their factories to their stop hooks, each called exactly once.
 * It takes turns on an {@link EventLoop}, and can move to another between them.
 */
public final class WorkerInstance extends Actor implements WorkerContext {
    private enum Phase {
        NEW,
        PREPARED,
        RUNNING,
        DYING,
        STOPPED
    }

    final Worker worker;
    final int generation;
    final FrameDispatcher dispatcher;
    private final SideDispatcher side;
    private final WorkerTurns turns;
    private final StartReason reason;
    private final PoolConfig config;
    private final ShardFlags flags;

    /** Completes once it is pinned and has its handler. */
    private final CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();

    /** The state of the thread that runs it; null on its way to another, and at the end. */
    private volatile @Nullable CallState calls;

    private volatile Thread lastThread = Actor.NOBODY.thread();
    private volatile Phase phase = Phase.NEW;
    private volatile boolean abandoned;
    private volatile @Nullable Throwable death;
    private volatile long stoppedAtNanos;

    /** The handler that has had its start hook and not yet its stop hook. */
    private @Nullable FrameHandler started;

    private @Nullable DutyCycle duties;

    @SuppressWarnings("NullAway") // The dispatcher only keeps the reference.
    WorkerInstance(Worker worker, StartReason reason, int generation) {
        this.worker = worker;
        this.reason = reason;
        this.generation = generation;
        this.config = worker.context.config();
        this.flags = worker.shard().flags();
        this.dispatcher = new FrameDispatcher(this, worker);
        this.side = new SideDispatcher(this, worker);
        this.turns = new WorkerTurns(this, dispatcher, side);
    }

    /** Does what is due, and returns the amount of work: records, the agent's work, and other steps. */
    int takeTurn(EventLoop loop) {
        try {
            if (phase == Phase.RUNNING) {
                return turns.take(loop);
            }
            advanceStart(loop);
            // Starting up is no load.
            loop.readClock();
        } catch (CallAbandoned e) {
            throw e;
        } catch (Throwable t) {
            if (config.threadless()) {
                throw t;
            }
            death = t;
            phase = Phase.DYING;
            dispatcher.alwaysDue = true;
        }
        if (phase == Phase.DYING) {
            die(loop);
        }
        return 1;
    }

    /** Whether a turn would do anything that does not wait for the clock. */
    boolean hasWork() {
        return phase != Phase.RUNNING || turns.hasWork();
    }

    public WorkerTurns turns() {
        return turns;
    }

    // Starting and stopping.

    private void advanceStart(EventLoop loop) {
        if (phase == Phase.NEW) {
            prepare(loop);
        } else if (phase == Phase.PREPARED) {
            started = dispatcher.handler;
            phase = Phase.RUNNING;
            turns.begin(duties);
            worker.record(CallRecorder::start);
            call(loop.calls, Activity.START_HOOK, FrameHandler::onStart, dispatcher.handler, this);
            if (duties != null) {
                duties.start(loop);
            }
        }
    }

    private void prepare(EventLoop loop) {
        reportUnfinishedFrame(loop.calls);
        side.recover();
        // A first instance goes on even so, as the start waits for it.
        if (generation > 0 && worker.shard().failure() != null) {
            stop(loop);
            return;
        }
        loop.requireSetUp();
        PoolConfig.Callbacks callbacks = config.callbacks();
        if (worker.recorder != null) {
            worker.recorder.factory(reason);
        }
        dispatcher.handler = make(
                loop.calls,
                () -> Objects.requireNonNull(callbacks.handlers().create(this), "the handler factory returned null"));
        AgentFactory agents = callbacks.agents();
        Agent agent = agents == null ? null : make(loop.calls, () -> agents.create(this));
        if (agent != null || callbacks.tickInterval() != PoolConfig.NEVER) {
            duties = new DutyCycle(this, callbacks.tickInterval(), agent);
        }
        phase = Phase.PREPARED;
        ready.complete(null);
    }

    private void reportUnfinishedFrame(CallState calls) {
        UnprocessedRecord owed = worker.unfinished;
        if (owed != null) {
            DetachedFrame frame = DetachedFrame.of(owed, worker.context.keys(), this);
            reportFailure(calls, frame, Objects.requireNonNull(worker.unfinishedError));
            frame.end();
            worker.counters().countError();
            worker.unfinished = null;
        }
    }

    private <T extends @Nullable Object> T make(CallState calls, Supplier<T> factory) {
        long ticket = calls.enter(CallState.call(Activity.FACTORY, worker.index()));
        boolean made = false;
        try {
            T product = factory.get();
            made = true;
            return product;
        } finally {
            calls.leave(ticket);
            if (!made) {
                worker.record(CallRecorder::threw);
            }
            worker.record(CallRecorder::returned);
        }
    }

    /** If the heap is too full even for this, it throws, and the next turn takes it up again. */
    private void die(EventLoop loop) {
        dispatcher.dropHeld();
        side.dropHeld();
        dispatcher.release();
        if (!ready.isDone()) {
            ready.completeExceptionally(death);
        }
        stop(loop);
    }

    /** Runs whichever stop hooks have not run yet, and leaves the loop. If a hook's throw gets out, call it again. */
    public void stop(EventLoop loop) {
        if (duties != null) {
            duties.closeAgent(loop.calls);
        }
        FrameHandler handler = started;
        started = null;
        if (handler != null) {
            worker.record(CallRecorder::stop);
            call(loop.calls, Activity.STOP_HOOK, FrameHandler::onStop, handler, this);
        }
        dispatcher.release();
        stoppedAtNanos = System.nanoTime();
        calls = null;
        worker.group().remove(worker, loop);
        phase = Phase.STOPPED;
        if (death != null) {
            worker.context.notifier().wakeSupervisor();
        }
    }

    /** Marks it as given up on, while its thread is held in a call. It allocates nothing. */
    void abandon(CallState ofThread) {
        attach(ofThread);
        dispatcher.leaveToCall();
        abandoned = true;
    }

    /** Runs on the thread of an abandoned instance. The worker is no longer its own, so the hooks count for nothing. */
    void stopAbandoned(CallState calls) {
        try {
            calls.enter(CallState.call(Activity.STOP_HOOK, worker.index()));
            dispatcher.end();
            side.frame.close();
            Agent agent = duties == null ? null : duties.takeAgent();
            if (agent != null) {
                runLogged(Activity.AGENT, agent::onClose);
            }
            FrameHandler handler = started;
            if (handler != null) {
                runLogged(Activity.STOP_HOOK, () -> handler.onStop(this));
            }
            ready.completeExceptionally(new IllegalStateException("the pool stopped before this worker was ready"));
        } finally {
            dispatcher.retire();
            this.calls = null;
            phase = Phase.STOPPED;
        }
    }

    private void runLogged(Activity activity, Runnable hook) {
        try {
            hook.run();
        } catch (Throwable t) {
            log(activity, t);
        }
    }

    // Calls into user code.

    /** Deals with a frame's failure. Returns what must be thrown on once the frame is counted, if anything. */
    @Nullable
    Throwable handleFailure(CallState calls, Frame frame, Throwable failure) {
        worker.record(CallRecorder::threw);
        if (failure instanceof Error) {
            worker.distrust(frame.key(), false);
        }
        try {
            reportFailure(calls, frame, failure);
        } catch (CallAbandoned e) {
            throw e;
        } catch (RuntimeException | Error e) {
            // The heap is full, or a threadless pool's error handler threw. The frame must not be taken again.
            return e;
        }
        return failure instanceof Error || config.threadless() ? failure : null;
    }

    /** Applies the error policy to a failed frame, and passes it to the error handler. */
    private void reportFailure(CallState calls, Frame frame, Throwable failure) {
        if (config.callbacks().errorPolicy() != ErrorPolicy.CONTINUE) {
            worker.context.fail(worker.shard(), failure);
        }
        long ticket = calls.enter(CallState.call(Activity.ERROR_HANDLER, worker.index()));
        Throwable thrown = null;
        try {
            config.callbacks().errorHandler().onError(frame, failure);
        } catch (Throwable t) {
            thrown = t;
        }
        leave(calls, ticket, thrown);
    }

    /** Runs a callback whose throws are reported. It takes its arguments so that it need capture none. */
    <A, B> void call(CallState calls, Activity activity, BiConsumer<A, B> callback, A first, B second) {
        long ticket = calls.enter(CallState.call(activity, worker.index()));
        Throwable thrown = null;
        try {
            callback.accept(first, second);
        } catch (Throwable t) {
            thrown = t;
        }
        leave(calls, ticket, thrown);
    }

    /** Ends a callback, and reports what it threw. Logging is user code too, so it is part of the call. */
    void leave(CallState calls, long ticket, @Nullable Throwable thrown) {
        if (thrown == null) {
            calls.leave(ticket);
            worker.record(CallRecorder::returned);
            return;
        }
        Activity activity = CallState.activity(ticket);
        if (!config.threadless()) {
            log(activity, thrown);
        }
        calls.leave(ticket);
        if (activity.isHook()) {
            worker.record(CallRecorder::threw);
        }
        if (activity == Activity.TIMER_HOOK && thrown instanceof Error) {
            worker.distrust(worker.hookKey, false);
        }
        worker.record(CallRecorder::returned);
        worker.callbackFailed(activity, thrown);
        if (config.threadless()) {
            throw Threads.rethrow(thrown);
        }
    }

    void log(Activity activity, Throwable failure) {
        try {
            worker.context.log().warn(() -> activity + " of worker " + worker.index() + " threw", failure);
        } catch (RuntimeException | Error e) {
            // The heap is full. No throw may leave a call open.
        }
    }

    /**
     * Begins a step of library code inside one of this instance's calls, which cannot be abandoned until {@link #endStep}. The
     * step may change the worker's state, and must be short and call no user code.
     */
    public void beginStep() {
        if (!tryBeginStep()) {
            throw new IllegalStateException(
                    "only the calls of " + worker + " may do this, and none that has been abandoned");
        }
    }

    /** Returns false, in place of the throw. */
    public boolean tryBeginStep() {
        CallState state = calls;
        return state != null && state.isCallerIn(worker.index()) && state.beginStep();
    }

    public void endStep() {
        Objects.requireNonNull(calls).endStep();
    }

    /** The frame or task that it holds, if any. The caller must own the worker. */
    @Nullable
    UnprocessedRecord held() {
        return dispatcher.isOpen() ? dispatcher.held() : side.frame.held();
    }

    /** The key of that. */
    @Nullable
    Key heldKey() {
        return dispatcher.isOpen() ? dispatcher.key() : side.frame.isOpen() ? side.frame.key() : null;
    }

    // Its place, and its state.

    void attach(CallState ofThread) {
        lastThread = ofThread.thread();
        calls = ofThread;
    }

    void detach() {
        calls = null;
    }

    boolean isPrepared() {
        return phase != Phase.NEW;
    }

    boolean isRunning() {
        return phase == Phase.RUNNING;
    }

    public CompletableFuture<@Nullable Void> ready() {
        return ready;
    }

    /** What ended it before its time, if anything. */
    public @Nullable Throwable death() {
        return death;
    }

    /** When it ended, unless it was abandoned. */
    public long stoppedAtNanos() {
        return stoppedAtNanos;
    }

    public Worker worker() {
        return worker;
    }

    @Override
    protected boolean isCurrentWorker() {
        CallState state = calls;
        return state != null && state.isCallerIn(worker.index());
    }

    @Override
    public Thread thread() {
        return lastThread;
    }

    @Override
    public boolean hasEnded() {
        return phase == Phase.STOPPED;
    }

    @Override
    public boolean isGone() {
        WorkerInstance latest = worker.instance;
        boolean replacementComes = latest.death != null && !flags.has(ShardFlags.HALTED);
        return hasEnded() && (latest.abandoned || (latest.hasEnded() && !replacementComes));
    }

    @Override
    public boolean succeeds(Actor other) {
        return other instanceof WorkerInstance earlier && earlier.worker == worker && earlier.generation < generation;
    }

    @Override
    public boolean isAbandoned() {
        return abandoned;
    }

    @Override
    public WorkerPool pool() {
        return worker.context.pool().get();
    }

    @Override
    public int index() {
        return worker.index();
    }

    @Override
    public int shard() {
        return worker.shard().index();
    }

    @Override
    public boolean isWarmUp() {
        return config.scratch();
    }

    @Override
    public boolean isReplay() {
        return false;
    }

    @Override
    public StartReason startReason() {
        return reason;
    }

    @Override
    public String describe() {
        return worker + " on " + super.describe();
    }

    @Override
    public String toString() {
        return worker.toString();
    }
}
