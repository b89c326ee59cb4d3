package io.awp.internal.keyed;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.conflation.ConflatedSource;
import io.awp.internal.dispatch.CallObserver;
import io.awp.internal.dispatch.Invoker;
import io.awp.internal.dispatch.Source;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerInstance;
import io.awp.internal.event.Activity;
import io.awp.internal.ring.PayloadView;
import io.awp.internal.routing.IdTable;
import io.awp.internal.shard.ShardFlags;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's key handlers and timers, which outlive its restarts. Inside a call they change only in a {@linkplain
 * WorkerInstance#tryBeginStep step}, so a call that the worker has gone on without cannot touch them. The changes
 * of an isolated call wait in {@link HeldKeys} until it returns.
 *
 * <p>Timers fire in rounds. Once one may be due, the worker notes the time, and then the end of all that its shard has
 * accepted. When it has handled that much, it fires the timers that are still due at the noted time. That
 * includes those set meanwhile, as a frame accepted before such a deadline was also accepted before the round.
 *
 * <p>That end misses a conflated key whose producer has yet to queue it, though another may have replaced the frame and
 * returned. So a timer also waits if its own key is pending and has not been served in this round.
 */
public final class KeyedWorker implements Source {
    /** The call of each timer's hook, made once so that firing allocates nothing. */
    private static final List<Invoker.Callback<KeyHandler>> TIMER_HOOKS = IntStream.rangeClosed(0, KeyState.MAX_TIMER)
            .<Invoker.Callback<KeyHandler>>mapToObj(timer -> (handler, deadline) -> handler.onTimer(timer, deadline))
            .toList();

    private final KeyHandlers all;
    private final Worker worker;
    private final @Nullable ConflatedSource conflated;
    private final TimerHeap timers = new TimerHeap();
    private final HeldKeys held;
    /** The last state that a frame has made, and how many frames the worker had finished then. */
    private @Nullable KeyState lastMade;

    private long lastMadeIn;
    private final List<KeyState> live = new ArrayList<>();

    /** The last reading of the clock, which is the round's time during one. */
    private long now = Long.MIN_VALUE;

    private boolean inRound;
    private long roundPosition;
    private long roundConflated;
    private long takesBeforeRound;

    /** The key whose conflated frame the next timer waits for. */
    private @Nullable Key awaited;

    KeyedWorker(KeyHandlers all, Worker worker) {
        this.all = all;
        this.worker = worker;
        this.held = new HeldKeys(worker, timers);
        this.conflated = worker.source(ConflatedSource.class);
    }

    FrameHandler newHandler(WorkerInstance instance) {
        IdTable<KeyHandler> handlers = all.handlers;
        return new FrameHandler() {
            @Override
            public void onFrame(Frame frame) throws Exception {
                KeyHandler handler = handlers.get(((PayloadView) frame).keyId());
                // After the look-up: a call that was abandoned before it got here may have found its successor's
                // handler.
                if (handler == null || instance.isAbandoned()) {
                    handler = create(instance, frame.key());
                }
                handler.onFrame(frame);
            }

            @Override
            public void onKeyRetired(Key key) {
                KeyHandler handler = retire(instance, key);
                if (handler != null) {
                    handler.onRetired();
                }
            }
        };
    }

    private KeyHandler create(WorkerInstance instance, Key key) {
        KeyState last = stateOf(key);
        KeyState state = new KeyState(this, key, last != null ? last.nextReason : KeyContext.StartReason.FIRST_FRAME);
        change(instance, () -> {
            all.handlers.reserve(key.id());
            all.states.set(key.id(), state);
            live.add(state);
            state.index = live.size() - 1;
            lastMade = instance.isIsolated() || worker.invoker().isReplaying() ? null : state;
            lastMadeIn = worker.finished();
        });
        KeyHandler handler = null;
        try {
            handler = Objects.requireNonNull(all.factory.apply(state), "the factory of handlerPerKey returned null");
            return handler;
        } finally {
            KeyHandler made = handler;
            change(instance, () -> {
                if (made == null) {
                    drop(state, state.startReason());
                }
                state.handler = made;
                all.handlers.set(key.id(), made);
            });
        }
    }

    /** The keys that have a handler. The caller must not change the list. */
    public List<KeyState> states() {
        return live;
    }

    /** Makes a key's handler with no frame, from inside a call of the worker. */
    public KeyState create(Key key) {
        create(worker.instance(), key);
        return Objects.requireNonNull(stateOf(key));
    }

    /** Makes a change from inside a call: now, or if the call has been isolated, when it returns. */
    private void change(WorkerInstance instance, Runnable change) {
        if (!instance.tryBeginStep()) {
            changeLater(change);
            return;
        }
        try {
            change.run();
        } finally {
            instance.endStep();
        }
    }

    /** Follows a step that could not begin. It throws unless the caller is an isolated call. */
    void changeLater(Runnable change) {
        if (!held.defer(change)) {
            throw new IllegalStateException(
                    "only the calls of " + worker + " may do this, and none that has been abandoned");
        }
    }

    private @Nullable KeyHandler retire(WorkerInstance instance, Key key) {
        KeyState state = stateOf(key);
        if (state == null) {
            return null;
        }
        KeyHandler handler = state.handler;
        change(instance, () -> {
            drop(state, KeyContext.StartReason.FIRST_FRAME);
            all.states.set(key.id(), null);
        });
        return handler;
    }

    /** A frame that fails its shard takes the handler that was made for it along, as the factory's emits go too. */
    @Override
    public void takeBack() {
        if (lastMade != null && lastMadeIn == worker.finished() && lastMade.handler != null) {
            drop(lastMade, lastMade.startReason());
        }
        lastMade = null;
    }

    public @Nullable KeyState stateOf(Key key) {
        KeyState state = all.states.get(key.id());
        return state != null && state.key() == key ? state : null;
    }

    @Override
    public void callLost(Activity call, @Nullable Key key, boolean abandoned) {
        lastMade = null;
        if (key != null) {
            loseHandler(key, abandoned);
            CallObserver observer = worker.invoker().observer();
            // A retired key has no handler to lose, and its id must not be named again.
            if (observer != null && call != Activity.RETIRE_HOOK) {
                observer.handlerLost(key, abandoned);
            }
        }
    }

    /** Drops a key's handler and timers, so that its next frame makes a new handler. */
    public void loseHandler(Key key, boolean abandoned) {
        KeyState state = stateOf(key);
        if (state != null) {
            drop(state, abandoned ? KeyContext.StartReason.AFTER_STALL : KeyContext.StartReason.AFTER_ERROR);
        }
    }

    /** It allocates nothing. */
    private void drop(KeyState state, KeyContext.StartReason nextReason) {
        if (state.index >= 0) {
            KeyState last = live.remove(live.size() - 1);
            if (last != state) {
                live.set(state.index, last);
                last.index = state.index;
            }
            state.index = -1;
            lastMade = null;
        }
        state.end(timers, worker.instance(), nextReason);
        if (all.handlers.get(state.key().id()) != null) {
            all.handlers.set(state.key().id(), null);
        }
    }

    @Override
    public int poll(Invoker invoker, int limit) {
        if ((!inRound && !beginRound(invoker)) || !isCaughtUp()) {
            return 0;
        }
        awaited = null;
        int steps = 0;
        while (steps < limit && !worker.shard().flags().has(ShardFlags.URGENT) && invoker.mayCall()) {
            if (timers.isEmpty() || timers.lowerBound() > now) {
                inRound = false;
                // The clock may have moved during the round, and a drain must not end with a timer due.
                beginRound(invoker);
                break;
            }
            KeyTimer timer = timers.settleFirst();
            if (timer != null && invoker.holds(timer.state.key())) {
                timers.disarm(timer);
                held.setAside(timer);
            } else if (timer != null) {
                if (isUnserved(timer.state.key())) {
                    awaited = timer.state.key();
                    break;
                }
                timers.disarm(timer);
                fire(invoker, timer.state.key(), timer.number, timer.deadline);
            }
            steps++;
        }
        return steps;
    }

    /** Calls a key's timer hook, if the key has a handler. */
    public void fire(Invoker invoker, Key key, int timer, long deadlineNanos) {
        KeyState state = stateOf(key);
        if (state != null && state.handler != null) {
            state.disarm(timer);
            invoker.call(Activity.TIMER_HOOK, key, timer, deadlineNanos, TIMER_HOOKS.get(timer), state.handler);
        }
    }

    private boolean beginRound(Invoker invoker) {
        if (!timers.isEmpty()) {
            now = invoker.readClock();
            if (timers.lowerBound() <= now) {
                inRound = true;
                roundPosition = worker.shard().rings().horizon();
                roundConflated = conflated == null ? 0 : conflated.collect();
                takesBeforeRound = conflated == null ? 0 : conflated.takes();
            }
        }
        return inRound;
    }

    private boolean isCaughtUp() {
        return worker.ring().position() >= roundPosition
                && (conflated == null || conflated.takes() >= roundConflated)
                && (awaited == null || !isUnserved(awaited));
    }

    private boolean isUnserved(Key key) {
        return conflated != null && !held.holds(key) && conflated.isUnservedSince(key, takesBeforeRound);
    }

    @Override
    public boolean hasWork() {
        if (worker.shard().flags().has(ShardFlags.SETTLING)) {
            return false;
        }
        return inRound ? isCaughtUp() : !timers.isEmpty() && timers.lowerBound() <= now;
    }

    @Override
    public long nextDeadline() {
        return inRound || timers.isEmpty() ? PoolConfig.NEVER : timers.lowerBound();
    }

    Worker worker() {
        return worker;
    }

    HeldKeys held() {
        return held;
    }

    TimerHeap timers() {
        return timers;
    }
}
