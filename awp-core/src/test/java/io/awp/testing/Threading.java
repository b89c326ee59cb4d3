package io.awp.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.awp.FrameHandler;
import io.awp.HandlerFactory;
import io.awp.PoolEvent;
import io.awp.PoolListener;
import io.awp.WorkerPool;

/**
 * Lets one suite run with a thread for each worker, and again with all workers on one thread. In a shared run, a test of one
 * worker gets two neighbours, to which no key is routed. A test that sets its own number of workers has them as neighbours of
 * each other, and must set their handlers too.
 */
public enum Threading {
    /** Each worker has a thread to itself. */
    OWN_THREADS,
    /** The neighbours have nothing to do, so the thread parks until it is woken. */
    IDLE_NEIGHBOURS,
    /** The neighbours have agents, so they take turns all the time. */
    POLLED_NEIGHBOURS;

    /** Returns a builder for a {@linkplain Pools#tiny tiny} pool. */
    public WorkerPool.Builder tiny(FrameHandler handler) {
        return share(Pools.tiny(handler), handler);
    }

    /** Returns a builder for a {@linkplain Shutdowns#quiet quiet} pool. */
    public WorkerPool.Builder quiet(FrameHandler handler) {
        return share(Shutdowns.quiet(handler), handler);
    }

    /** Returns a builder for a {@linkplain Stalls#watched watched} pool. */
    public WorkerPool.Builder watched(FrameHandler handler, PoolListener listener) {
        return share(Stalls.watched(handler, withoutRescues(listener)), handler);
    }

    /** Returns a builder for a pool whose first shard has this many workers. Only one can have neighbours. */
    public WorkerPool.Builder withShardOf(int workers, WorkerPool.Builder builder) {
        if (this == OWN_THREADS) {
            return builder.workers(workers).workersPerShard(workers);
        }
        assumeTrue(workers == 1, "workers that share a shard cannot share a thread");
        return builder;
    }

    /** Returns a factory that asks this one for the first worker's handlers, and not for its neighbours'. */
    public HandlerFactory forFirstWorker(HandlerFactory factory) {
        return this == OWN_THREADS ? factory : worker -> worker.index() == 0 ? factory.create(worker) : frame -> {};
    }

    /** Hides the moves of a shared run, which depend on how long a call happens to last. */
    public PoolListener withoutRescues(PoolListener listener) {
        return event -> {
            if (this == OWN_THREADS || event.kind() != PoolEvent.Kind.MOVE) {
                listener.onEvent(event);
            }
        };
    }

    /** Skips a test in the shared runs, where what it sets up cannot happen. */
    public void assumeOwnThreads(String why) {
        assumeTrue(this == OWN_THREADS, why);
    }

    /** Returns how many threads a pool with this many workers starts with. */
    public int threadsFor(int workers) {
        return this == OWN_THREADS ? workers : 1;
    }

    private WorkerPool.Builder share(WorkerPool.Builder builder, FrameHandler handler) {
        if (this == OWN_THREADS) {
            return builder;
        }
        builder.workers(3).threads(1).router((feed, symbol, shards) -> 0);
        builder.handlerFactory(forFirstWorker(worker -> handler));
        if (this == POLLED_NEIGHBOURS) {
            builder.agentFactory(worker -> worker.index() == 0 ? null : Agents.of(() -> 0));
        }
        return builder;
    }
}
