package io.awp.internal.dispatch;

import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.Activity;
import java.util.Objects;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.jspecify.annotations.Nullable;

/** What one start of a worker does between batches: it calls the tick hook when that is due, and polls its agent. */
final class DutyCycle {
    private static final long AGENT_POLL_NANOS = 1_000_000;
    private static final long MAX_BACK_OFF_NANOS = 1_000_000_000;

    private final Worker worker;
    private final Invoker invoker;
    private final long tickNanos;
    private @Nullable Agent agent;

    /** On the pool's clock. */
    private long lastTick;

    /** How long the agent rests after its next throw. The first of a row is followed by no rest. */
    private long backOffNanos;

    private long restUntil = System.nanoTime();

    // These hold the outcome of the agent's last call.
    private int work;
    private @Nullable AgentTerminationException termination;

    DutyCycle(Worker worker, long tickNanos, @Nullable Agent agent) {
        this.worker = worker;
        this.invoker = worker.invoker();
        this.tickNanos = tickNanos;
        this.agent = agent;
    }

    /** Returns what the agent's start threw, if anything. */
    @Nullable
    Throwable start() {
        invoker.loop().readClock();
        if (tickNanos != PoolConfig.NEVER) {
            lastTick = invoker.readClock();
        }
        Throwable thrown = agent == null ? null : invoker.attempt(Activity.AGENT, null, 0, 1, DutyCycle::step, this);
        closeIfTerminated();
        return thrown;
    }

    /** Returns the work that the agent reported. */
    int run(EventLoop loop) {
        if (tickNanos != PoolConfig.NEVER && invoker.readClock() - lastTick >= tickNanos) {
            loop.charge(worker);
            long now = invoker.readClock();
            lastTick = now - (now - lastTick) % tickNanos;
            invoker.onTick(now);
            loop.charge(worker);
        }
        if (agent == null || loop.now() - restUntil < 0) {
            return 0;
        }
        pollAgent();
        loop.countAgentWork(work);
        return work;
    }

    private void pollAgent() {
        work = 0;
        // A threadless pool throws from here, and leaves the pace to its caller.
        if (!invoker.call(Activity.AGENT, null, 0, 0, DutyCycle::step, this)) {
            restUntil = System.nanoTime() + backOffNanos;
            backOffNanos = Math.min(MAX_BACK_OFF_NANOS, Math.max(AGENT_POLL_NANOS, 2 * backOffNanos));
            return;
        }
        backOffNanos = 0;
        closeIfTerminated();
    }

    private void closeIfTerminated() {
        if (termination != null) {
            if (!termination.isExpected()) {
                invoker.log(Activity.AGENT, termination);
                invoker.reportCallbackError(Activity.AGENT, termination);
            }
            closeAgent();
        }
    }

    private void step(long first) throws Exception {
        Agent open = Objects.requireNonNull(agent);
        try {
            if (first != 0) {
                open.onStart();
            } else {
                work = Math.max(0, open.doWork());
            }
        } catch (AgentTerminationException e) {
            termination = e;
        }
    }

    /** Returns the agent if it is still to be closed, which is then the caller's job. */
    @Nullable
    Agent takeAgent() {
        Agent open = agent;
        agent = null;
        return open;
    }

    void closeAgent() {
        Agent open = takeAgent();
        if (open != null) {
            invoker.call(Activity.AGENT, null, 0, 0, (closing, unused) -> closing.onClose(), open);
        }
    }

    /** On the pool's clock. */
    long nextTick() {
        return tickNanos == PoolConfig.NEVER ? PoolConfig.NEVER : lastTick + tickNanos;
    }

    /** How long the agent can go without a poll. */
    long nanosUntilPoll(long now) {
        return agent == null ? PoolConfig.NEVER : Math.max(AGENT_POLL_NANOS, restUntil - now);
    }
}
