package io.awp.internal.worker;

import io.awp.AgentFactory;
import io.awp.FrameHandler;
import java.util.Objects;
import java.util.function.Supplier;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/** The user's code on one worker: it makes the handler and the agent, starts them, and stops each exactly once. */
final class Shift {
    private final Worker worker;
    private final WorkerSetup setup;
    private final Calls calls;
    private final FrameView frame;

    /** The handler that has had its start hook and not yet its stop hook. */
    private @Nullable FrameHandler started;

    private @Nullable Chores chores;

    Shift(Worker worker, WorkerSetup setup, Calls calls, FrameView frame) {
        this.worker = worker;
        this.setup = setup;
        this.calls = calls;
        this.frame = frame;
    }

    /** Runs the factories, then {@code made}, then the start hooks. */
    WorkLoop start(Runnable made) {
        FrameHandler handler =
                require("handler factory", make(() -> setup.handlers().create(worker)));
        Supplier<? extends IdleStrategy> custom = setup.waiting().custom();
        IdleStrategy idleStrategy = custom == null ? null : require("idle strategy supplier", make(custom));
        AgentFactory agents = setup.extras().agents();
        Agent agent = agents == null ? null : make(() -> agents.create(worker));
        long tickNanos = setup.extras().tickNanos();
        made.run();
        started = handler;
        // Before the start hook: if that never returns here, the agent must still give up what its factory opened.
        chores = agent == null && tickNanos == Extras.NEVER ? null : new Chores(calls, handler, tickNanos, agent);
        calls.callback(Activity.START_HOOK, FrameHandler::onStart, handler, worker);
        if (chores != null) {
            chores.startAgent();
        }
        return new WorkLoop(worker.seat(), calls, frame, handler, idleStrategy, chores);
    }

    private <T> @Nullable T make(Supplier<? extends @Nullable T> factory) {
        long ticket = calls.enter(Activity.FACTORY);
        try {
            return factory.get();
        } finally {
            calls.leave(ticket);
        }
    }

    private static <T> T require(String factory, @Nullable T made) {
        return Objects.requireNonNull(made, () -> "the " + factory + " returned null");
    }

    /** Runs whichever stop hooks have not run yet. */
    void stop() {
        if (chores != null) {
            chores.closeAgent();
        }
        FrameHandler handler = started;
        started = null;
        if (handler != null) {
            calls.callback(Activity.STOP_HOOK, FrameHandler::onStop, handler, worker);
        }
    }

    /** The seat is no longer this thread's, so the hooks run unguarded and count for nothing. */
    void stopDismissed() {
        Agent agent = chores == null ? null : chores.takeAgent();
        if (agent != null) {
            runLogged(Activity.AGENT, agent::onClose);
        }
        FrameHandler handler = started;
        if (handler != null) {
            runLogged(Activity.STOP_HOOK, () -> handler.onStop(worker));
        }
    }

    private void runLogged(Activity activity, Runnable hook) {
        try {
            hook.run();
        } catch (Throwable t) {
            calls.log(activity, t);
        }
    }
}
