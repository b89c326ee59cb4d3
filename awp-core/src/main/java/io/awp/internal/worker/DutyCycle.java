package io.awp.internal.worker;

import io.awp.internal.config.PoolConfig;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.jspecify.annotations.Nullable;

/** What a worker does between batches: it calls the tick hook when that is due, and polls its agent. */
final class DutyCycle {
    private static final long AGENT_POLL_NANOS = 1_000_000;
    private static final long MAX_BACK_OFF_NANOS = 1_000_000_000;

    private final WorkerInstance instance;
    private final long tickNanos;
    private @Nullable Agent agent;

    /** On the pool's clock. */
    private long lastTick;

    /** How long the agent rests after its next throw. The first of a row is followed by no rest. */
    private long backOffNanos;

    private long restUntil = System.nanoTime();

    private interface Step {
        int run(Agent agent) throws Exception;
    }

    DutyCycle(WorkerInstance instance, long tickNanos, @Nullable Agent agent) {
        this.instance = instance;
        this.tickNanos = tickNanos;
        this.agent = agent;
    }

    void start(EventLoop loop) {
        loop.readClock();
        if (tickNanos != PoolConfig.NEVER) {
            lastTick = instance.turns().readPoolClock(loop);
        }
        if (agent != null) {
            call(loop.calls, DutyCycle::startAgent, agent);
        }
    }

    private static int startAgent(Agent agent) {
        agent.onStart();
        return 0;
    }

    /** Returns the agent if it is still to be closed, which is then the caller's job. */
    @Nullable
    Agent takeAgent() {
        Agent open = agent;
        agent = null;
        return open;
    }

    void closeAgent(CallState calls) {
        Agent open = takeAgent();
        if (open != null) {
            instance.call(calls, Activity.AGENT, (closing, unused) -> closing.onClose(), open, open);
        }
    }

    /** Returns the work that the agent reported. */
    int run(EventLoop loop) {
        if (tickNanos != PoolConfig.NEVER && instance.turns().readPoolClock(loop) - lastTick >= tickNanos) {
            tick(loop);
        }
        Agent open = agent;
        if (open == null || loop.now() - restUntil < 0) {
            return 0;
        }
        int work = call(loop.calls, Agent::doWork, open);
        loop.countAgentWork(work);
        return work;
    }

    private void tick(EventLoop loop) {
        loop.charge(instance.dispatcher);
        long now = instance.turns().readPoolClock(loop);
        lastTick = now - (now - lastTick) % tickNanos;
        CallRecorder recorder = instance.worker.recorder;
        if (recorder != null) {
            recorder.tick(now);
        }
        long ticket = loop.calls.enter(CallState.call(Activity.TICK_HOOK, instance.index()));
        Throwable thrown = null;
        try {
            instance.dispatcher.handler.onTick(now);
        } catch (Throwable t) {
            thrown = t;
        }
        instance.leave(loop.calls, ticket, thrown);
        loop.charge(instance.dispatcher);
    }

    private int call(CallState calls, Step step, Agent open) {
        long ticket = calls.enter(CallState.call(Activity.AGENT, instance.index()));
        int work;
        try {
            work = step.run(open);
        } catch (AgentTerminationException e) {
            terminate(calls, ticket, e);
            return 0;
        } catch (Throwable t) {
            // A threadless pool throws from here, and leaves the pace to its caller.
            instance.leave(calls, ticket, t);
            restUntil = System.nanoTime() + backOffNanos;
            backOffNanos = Math.min(MAX_BACK_OFF_NANOS, Math.max(AGENT_POLL_NANOS, 2 * backOffNanos));
            return 0;
        }
        calls.leave(ticket);
        backOffNanos = 0;
        return Math.max(0, work);
    }

    private void terminate(CallState calls, long ticket, AgentTerminationException cause) {
        if (cause.isExpected()) {
            calls.leave(ticket);
        } else {
            instance.log(Activity.AGENT, cause);
            calls.leave(ticket);
            instance.worker.reportCallbackError(Activity.AGENT, cause);
        }
        closeAgent(calls);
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
