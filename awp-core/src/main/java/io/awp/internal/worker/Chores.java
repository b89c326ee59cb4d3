package io.awp.internal.worker;

import io.awp.FrameHandler;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.jspecify.annotations.Nullable;

/**
 * What a worker does between batches: it polls its agent, and calls the tick hook when that is due. So that a saturated
 * worker gets round to them, its batches are short, and shorter still while they take long.
 */
final class Chores {
    private static final int MAX_RECORDS = 32;
    private static final long SLOW_BATCH_NANOS = 50_000;
    private static final long AGENT_POLL_NANOS = 1_000_000;

    private final Calls calls;
    private final FrameHandler handler;
    private final long tickNanos;
    private @Nullable Agent agent;
    private long lastTick = System.nanoTime();
    private long batchBegan;
    private int batchLimit = 1;

    private interface Step {
        int run(Agent agent) throws Exception;
    }

    Chores(Calls calls, FrameHandler handler, long tickNanos, @Nullable Agent agent) {
        this.calls = calls;
        this.handler = handler;
        this.tickNanos = tickNanos;
        this.agent = agent;
    }

    void startAgent() {
        if (agent != null) {
            call(Chores::start, agent);
        }
    }

    private static int start(Agent agent) {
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

    void closeAgent() {
        Agent open = takeAgent();
        if (open != null) {
            calls.callback(Activity.AGENT, Agent::onClose, open);
        }
    }

    /** Returns the most records that the batch may take. */
    int beginBatch() {
        batchBegan = System.nanoTime();
        return batchLimit;
    }

    /** Comes before the batch hook: what a batch costs whatever its size is no reason to shorten the next. */
    void endBatch(int records) {
        batchLimit = System.nanoTime() - batchBegan > SLOW_BATCH_NANOS ? 1 : Math.min(MAX_RECORDS, 2 * records);
    }

    /** Returns the work that the agent reported. */
    int run() {
        long now = System.nanoTime();
        if (now - lastTick >= tickNanos) {
            lastTick = now - (now - lastTick) % tickNanos;
            tick(now);
        }
        return agent == null ? 0 : call(Agent::doWork, agent);
    }

    private void tick(long now) {
        long ticket = calls.enter(Activity.TICK_HOOK);
        Throwable thrown = null;
        try {
            handler.onTick(now);
        } catch (Throwable t) {
            thrown = t;
        }
        calls.leave(ticket, thrown);
    }

    private int call(Step step, Agent open) {
        long ticket = calls.enter(Activity.AGENT);
        int work;
        try {
            work = step.run(open);
        } catch (AgentTerminationException e) {
            calls.leave(ticket);
            closeAgent();
            return 0;
        } catch (Throwable t) {
            calls.leave(ticket, t);
            return 0;
        }
        calls.leave(ticket);
        return Math.max(0, work);
    }

    /** How long an idle worker may park. */
    long nanosUntilDue() {
        long untilTick = tickNanos - (System.nanoTime() - lastTick);
        return agent == null ? untilTick : Math.min(untilTick, AGENT_POLL_NANOS);
    }
}
