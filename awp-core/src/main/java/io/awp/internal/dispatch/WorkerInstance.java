package io.awp.internal.dispatch;

import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.MessageType;
import io.awp.Payload;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.internal.concurrent.Actor;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.Activity;
import io.awp.internal.message.RecordCodec;
import io.awp.internal.shard.ShardFlags;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/**
 * One start of a {@link Worker}: its handler and agent, from their factories to their stop hooks, each called exactly once.
 * A call that is abandoned keeps its instance, and may go on writing to it.
 */
public final class WorkerInstance extends Actor implements WorkerContext {
    private enum Phase {
        NEW,
        PREPARED,
        STOPPED
    }

    private final Worker worker;
    private final int generation;
    private final StartReason reason;
    private final PoolConfig config;

    /** Completes once it is pinned and has its handler. */
    private final CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();

    /** Completes once its start hooks have returned, or it has been given up on. */
    private final CompletableFuture<@Nullable Void> running = new CompletableFuture<>();

    /** Set if its worker has gone on without its call, and wants to hear of that call's return. */
    private volatile @Nullable Consumer<@Nullable Throwable> onReturn;

    /** Whether its agent and ticks are those of an instance that was isolated, and have started already. */
    private boolean inheritsDuties;

    /** The state of the thread that runs it. It is null on the way to another thread, and at the end. */
    private volatile @Nullable CallState calls;

    private volatile Thread lastThread = Actor.NOBODY.thread();
    private volatile Phase phase = Phase.NEW;
    private volatile boolean abandoned;
    private volatile @Nullable Throwable death;
    private volatile long stoppedAtNanos;

    private @Nullable FrameHandler handler;
    private @Nullable Agent agent;
    private @Nullable DutyCycle duties;

    /** Whether the handler has had its start hook, and not yet its stop hook. */
    private boolean started;

    private long lastUserTime;

    WorkerInstance(Worker worker, StartReason reason, int generation) {
        this.worker = worker;
        this.reason = reason;
        this.generation = generation;
        this.config = worker.context().config();
    }

    WorkerInstance successor(StartReason why) {
        return new WorkerInstance(worker, why, generation + 1);
    }

    // Its life, on the worker's thread.

    /** Calls the factories. Returns what one of them threw, if anything. */
    @SuppressWarnings("EnumOrdinal") // The observer turns it back into the constant.
    public @Nullable Throwable prepare() {
        Invoker invoker = worker.invoker();
        PoolConfig.Callbacks callbacks = config.callbacks();
        Throwable thrown = invoker.attempt(
                Activity.FACTORY,
                null,
                reason.ordinal(),
                0,
                (factory, unused) ->
                        handler = Objects.requireNonNull(factory.create(this), "the handler factory returned null"),
                callbacks.handlers());
        if (thrown == null && callbacks.agents() != null && !inheritsDuties) {
            thrown = invoker.attempt(
                    Activity.AGENT_FACTORY,
                    null,
                    0,
                    0,
                    (factory, unused) -> agent = factory.create(this),
                    callbacks.agents());
        }
        if (thrown == null) {
            invoker.setHandler(Objects.requireNonNull(handler));
            if (!inheritsDuties && (agent != null || callbacks.tickInterval() != PoolConfig.NEVER)) {
                duties = new DutyCycle(worker, callbacks.tickInterval(), agent);
            }
            phase = Phase.PREPARED;
            ready.complete(null);
        }
        return thrown;
    }

    /** Calls the start hooks. Returns what one of them threw, if anything. */
    public @Nullable Throwable start() {
        started = true;
        Throwable thrown = worker.invoker()
                .attempt(
                        Activity.START_HOOK,
                        null,
                        0,
                        0,
                        (own, unused) -> own.onStart(this),
                        Objects.requireNonNull(handler));
        if (thrown == null && duties != null && !inheritsDuties) {
            thrown = duties.start();
        }
        if (thrown == null) {
            running.complete(null);
        }
        return thrown;
    }

    /** Ticks and polls the agent, if either is due. Returns the work that the agent reported. */
    int doDuties(EventLoop loop) {
        return duties == null ? 0 : duties.run(loop);
    }

    /** A clock that throws gives its last time again. */
    long readUserClock() {
        worker.invoker().call(Activity.CLOCK, null, 0, 0, WorkerInstance::storeUserTime, this);
        return lastUserTime;
    }

    private void storeUserTime(long unused) {
        lastUserTime = Objects.requireNonNull(config.callbacks().clock()).nanoTime();
    }

    /** Notes what ends it before its time, so that the supervisor replaces it once it has stopped. */
    void die(Throwable cause) {
        death = death == null ? cause : death;
    }

    /** Runs whichever stop hooks have not run yet. */
    public void stop() {

        if (duties != null) {
            duties.closeAgent();
        }
        if (started) {
            started = false;
            worker.invoker()
                    .call(
                            Activity.STOP_HOOK,
                            null,
                            0,
                            0,
                            (own, unused) -> own.onStop(this),
                            Objects.requireNonNull(handler));
        }
        stoppedAtNanos = System.nanoTime();
    }

    /** Follows {@link #stop}, once the worker has left its thread. */
    void markStopped() {
        calls = null;
        phase = Phase.STOPPED;
        if (death != null) {
            worker.context().notifier().wakeSupervisor();
            ready.completeExceptionally(death);
            running.completeExceptionally(death);
        }
    }

    /** Marks it as given up on, while its thread is held in a call. */
    public void markAbandoned() {
        abandoned = true;
        running.complete(null);
    }

    /** Marks it as isolated, while its thread is held in a call. Its successor takes its agent over. */
    void markIsolated(WorkerInstance successor, Consumer<@Nullable Throwable> whenCallReturns) {
        successor.duties = duties;
        successor.inheritsDuties = true;
        duties = null;
        onReturn = whenCallReturns;
    }

    /** Runs on the thread of an abandoned instance. The worker is no longer its own, so the hooks count for nothing. */
    void stopAbandoned(CallState ofThread) {
        Throwable thrown = ofThread.thrownByLastCall();
        try {
            ofThread.enter(CallState.call(Activity.STOP_HOOK, worker.index()));
            Agent open = duties == null ? null : duties.takeAgent();
            if (open != null) {
                runLogged(Activity.AGENT, open::onClose);
            }
            if (started) {
                runLogged(
                        Activity.STOP_HOOK,
                        () -> Objects.requireNonNull(handler).onStop(this));
            }
            ready.completeExceptionally(new IllegalStateException("the pool stopped before this worker was ready"));
        } finally {
            calls = null;
            phase = Phase.STOPPED;
            if (onReturn != null) {
                onReturn.accept(thrown);
            }
        }
    }

    private void runLogged(Activity activity, Runnable hook) {
        try {
            hook.run();
        } catch (Throwable t) {
            worker.invoker().log(activity, t);
        }
    }

    // Steps of library code inside its calls.

    /**
     * Begins a step of library code inside one of this instance's calls, which cannot be abandoned until {@link #endStep}.
     * The step may change the worker's state, and must be short and call no user code. Returns false if the caller is in no
     * such call, or the worker has gone on without it.
     */
    public boolean tryBeginStep() {
        CallState state = calls;
        return state != null && state.isCallerIn(worker.index()) && state.beginStep();
    }

    public void endStep() {
        Objects.requireNonNull(calls).endStep();
    }

    // Its place, and its state.

    /** Names the thread that runs it, or with null says that it is on its way to another. */
    public void attach(@Nullable EventLoop loop) {
        if (loop != null) {
            lastThread = loop.thread();
        }
        calls = loop == null ? null : loop.calls();
    }

    public boolean isPrepared() {
        return phase != Phase.NEW;
    }

    boolean isStarted() {
        return started;
    }

    boolean isReplacement() {
        return generation > 0;
    }

    boolean hasDuties() {
        return duties != null;
    }

    /** On the pool's clock. */
    long nextTick() {
        return duties == null ? PoolConfig.NEVER : duties.nextTick();
    }

    long nanosUntilAgent(long now) {
        return duties == null ? PoolConfig.NEVER : duties.nanosUntilPoll(now);
    }

    public CompletableFuture<@Nullable Void> ready() {
        return ready;
    }

    public CompletableFuture<@Nullable Void> running() {
        return running;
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
        WorkerInstance latest = worker.instance();
        boolean replacementComes =
                latest.death != null && !worker.shard().flags().has(ShardFlags.STOPPED);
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
    public boolean isIsolated() {
        return onReturn != null;
    }

    @Override
    public WorkerPool pool() {
        return worker.context().pool().get();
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
        return config.purpose() == PoolConfig.Purpose.WARM_UP;
    }

    @Override
    public boolean isReplay() {
        return config.purpose() == PoolConfig.Purpose.REPLAY || worker.invoker().isReplaying();
    }

    @Override
    public void emit(Key key, byte[] payload) {
        worker.emitter().emit(key, payload, payload.length, 0);
    }

    @Override
    public void emit(Key key, Payload frame) {
        worker.emitter().emit(key, frame, frame.length(), frame.flags());
    }

    @Override
    public <T extends Record> void emit(Key key, MessageType<T> type, T message) {
        ((RecordCodec<T>) type).send(message, worker, key, (sender, to, bytes, length, flags) -> {
            sender.emitter().emit(to, bytes, length, flags);
            return true;
        });
    }

    /** The kind of call that the caller is in, or null unless that is a call of this instance. */
    public @Nullable Activity activity() {
        CallState state = calls;
        return state != null && state.isCallerIn(worker.index()) ? CallState.activity(state.ticket()) : null;
    }

    /** Its handler, once it has been made. */
    public FrameHandler handler() {
        return Objects.requireNonNull(handler);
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
