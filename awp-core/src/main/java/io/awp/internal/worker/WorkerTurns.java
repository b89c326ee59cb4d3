package io.awp.internal.worker;

import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.ring.Header;
import io.awp.internal.shard.ConflationQueue;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.ShardRing;
import java.util.Objects;
import java.util.function.Consumer;
import org.agrona.concurrent.NanoClock;
import org.jspecify.annotations.Nullable;

/**
 * What a running {@link WorkerInstance} does in a turn: a batch from its ring, then what comes from the side, the batch hook,
 * barriers and changes of ring, and last its timers, tick and agent.
 */
public final class WorkerTurns {
    static final int MAX_BATCH = 256;

    /** A part of a turn ends once it has lasted this long, if anything else waits for the thread. */
    private static final long SLICE_NANOS = 50_000;

    /** The most calls between two looks at the clock in such a part. */
    private static final int MAX_CHUNK = 32;

    /** How soon a sleeping thread notices that the user's clock has moved. */
    private static final long CLOCK_POLL_NANOS = 1_000_000;

    private final WorkerInstance instance;
    private final Worker worker;
    private final FrameDispatcher dispatcher;
    private final SideDispatcher side;
    private final ShardFlags flags;
    private final @Nullable ConflationQueue conflated;
    private final boolean threadless;
    private final long budgetNanos;
    private @Nullable WorkerExtension extension;
    private @Nullable DutyCycle duties;

    /** Whether other work of this worker waits for its batch. */
    private boolean batchesAreTimed;

    private int chunk = 1;
    private long lastPoolTime;

    WorkerTurns(WorkerInstance instance, FrameDispatcher dispatcher, SideDispatcher side) {
        this.instance = instance;
        this.worker = instance.worker;
        this.dispatcher = dispatcher;
        this.side = side;
        this.flags = worker.shard().flags();
        this.conflated = worker.shard().conflation();
        this.threadless = worker.context.config().threadless();
        this.budgetNanos = worker.context.config().callbacks().handlerBudget();
    }

    void begin(@Nullable DutyCycle dutyCycle) {
        duties = dutyCycle;
        extension = worker.extension();
        if (worker.recorder != null) {
            dispatcher.recordWith(worker.recorder);
        }
        batchesAreTimed = duties != null || (conflated != null && !threadless);
        dispatcher.alwaysDue =
                duties != null || extension != null || conflated != null || dispatcher.isShared() || threadless;
    }

    /** Returns the amount of work: records, the agent's work, and other steps. */
    int take(EventLoop loop) {
        int work = dispatchBatch(loop);
        if (work > 0) {
            dispatcher.releaseRoom();
        }
        if (side.hasWork()) {
            work += side.dispatch(loop);
        }
        dispatcher.endBatch(loop.calls);
        if (dispatcher.alwaysDue || flags.has(ShardFlags.ATTENTION)) {
            work += serveBetweenBatches(loop);
        }
        return work;
    }

    /** A batch that others wait for goes in chunks, which grow while they are quick, so that it seldom reads the clock. */
    private int dispatchBatch(EventLoop loop) {
        int most = loop.batchLimit();
        if (!batchesAreTimed && !loop.isShared()) {
            return dispatcher.dispatch(loop, most);
        }
        long began = loop.now();
        int records = 0;
        while (records < most) {
            int wanted = Math.min(chunk, most - records);
            int taken = dispatcher.dispatch(loop, wanted);
            records += taken;
            if (taken < wanted) {
                chunk = Math.max(1, Math.min(chunk, 2 * records));
                break;
            }
            if (loop.charge(dispatcher) - began > SLICE_NANOS) {
                chunk = Math.max(1, records / 4);
                break;
            }
            chunk = Math.min(MAX_CHUNK, 2 * chunk);
        }
        return records;
    }

    private int serveBetweenBatches(EventLoop loop) {
        int steps = 0;
        if (flags.has(ShardFlags.ATTENTION) || dispatcher.isShared()) {
            worker.shard().signalRoom();
            // Its hook was abandoned or threw, and is not called twice.
            worker.barriers.finishPassing(worker);
            while (steps < MAX_BATCH && !flags.has(ShardFlags.HALTED) && passBarrierOrRing(loop.calls)) {
                steps++;
            }
            if (isOver()) {
                // A threadless pool stops its workers in the shutdown call, which throws what the hooks throw.
                if (!threadless) {
                    instance.stop(loop);
                }
                return steps;
            }
        }
        steps += extension == null ? 0 : extension.run(instance, loop);
        return duties == null ? steps : steps + duties.run(loop);
    }

    /** Passes a barrier or leaves a drained ring, if the reader has come to either. Returns whether it had. */
    private boolean passBarrierOrRing(CallState calls) {
        dispatcher.peek();
        if (isBarrierDue()) {
            return passBarrier(calls);
        }
        if (!canAdvance()) {
            return false;
        }
        ShardRing ring = (ShardRing) dispatcher.ring();
        ShardRing next = worker.shard().advance(ring, dispatcher);
        if (next == null) {
            worker.drained = true;
            // Other workers may have drained later rings, and this one must still pass the barriers there.
            next = worker.shard().rings().first();
        }
        if (next != ring) {
            dispatcher.follow(next);
        }
        return true;
    }

    /** What was accepted before the barrier, but is not in the ring, must come first too. */
    private boolean passBarrier(CallState calls) {
        Key retired = Objects.requireNonNull(worker.nextBarrier).retired;
        if (flags.has(ShardFlags.URGENT) || (retired != null && conflated != null && !conflated.retire(retired))) {
            return false;
        }
        worker.barriers.beginPassing(worker);
        if (retired != null) {
            if (worker.recorder != null) {
                worker.recorder.retirement(retired);
            }
            instance.call(calls, Activity.RETIRE_HOOK, FrameHandler::onKeyRetired, dispatcher.handler, retired);
        }
        worker.barriers.finishPassing(worker);
        return true;
    }

    private boolean isBarrierDue() {
        return dispatcher.position() >= worker.barriers.nextPosition(worker);
    }

    private boolean canAdvance() {
        return !worker.drained && worker.shard().rings().canAdvance((ShardRing) dispatcher.ring(), dispatcher);
    }

    public boolean isOver() {
        return flags.has(ShardFlags.HALTED) || (worker.drained && !flags.has(ShardFlags.BARRIERS) && side.isDrained());
    }

    /** Whether a turn would take a frame or a task, pass a barrier or fire a timer. */
    public boolean hasBacklog() {
        return !isOver()
                && (Header.isReady(dispatcher.peek())
                        || side.hasWork()
                        || isBarrierDue()
                        || (extension != null && extension.hasWork(instance)));
    }

    /** Whether a turn would do anything that does not wait for the clock. */
    boolean hasWork() {
        return hasBacklog() || canAdvance() || isOver();
    }

    /** How long its thread may sleep. */
    long nanosUntilDue(long now) {
        long deadline = extension == null ? PoolConfig.NEVER : extension.nextDeadline();
        long nanos = PoolConfig.NEVER;
        if (duties != null) {
            deadline = Math.min(deadline, duties.nextTick());
            nanos = duties.nanosUntilPoll(now);
        }
        if (deadline == PoolConfig.NEVER) {
            return nanos;
        }
        if (worker.clock() != null) {
            return Math.min(nanos, CLOCK_POLL_NANOS);
        }
        // The difference of two times that are far apart may overflow.
        return Math.min(nanos, deadline <= now ? 0 : deadline - now < 0 ? PoolConfig.NEVER : deadline - now);
    }

    // For the other parts of a turn, and for an extension.

    /** Returns a recent time on the pool's clock, which may be user code. */
    public long readPoolClock(EventLoop loop) {
        NanoClock clock = worker.clock();
        if (clock == null) {
            return loop.now();
        }
        long ticket = loop.calls.enter(CallState.call(Activity.CLOCK, worker.index()));
        Throwable thrown = null;
        try {
            lastPoolTime = clock.nanoTime();
        } catch (Throwable t) {
            thrown = t;
        }
        instance.leave(loop.calls, ticket, thrown);
        return lastPoolTime;
    }

    /** Returns what to pass to {@link #hasTimeLeft}. */
    public long beginSlice(EventLoop loop) {
        return loop.charge(dispatcher);
    }

    /** Whether another call may follow so many. It reads the clock less and less often. */
    boolean hasTimeLeft(EventLoop loop, int calls, long began) {
        boolean look = !threadless && (Integer.bitCount(calls) == 1 || calls % MAX_CHUNK == 0);
        return calls < loop.batchLimit() && !(look && loop.charge(dispatcher) - began > SLICE_NANOS);
    }

    /** The same, for calls that must also give way to a halt, a move and an urgent task. */
    public boolean mayGoOn(EventLoop loop, int calls, long began) {
        return !flags.has(ShardFlags.HALTED | ShardFlags.URGENT)
                && !loop.hasChanged()
                && hasTimeLeft(loop, calls, began);
    }

    /** Returns a mark behind the conflated keys that are pending now. */
    public long markConflated() {
        return conflated == null ? 0 : conflated.collect();
    }

    /** Whether all that lies before a position in the ring, and before such a mark, has been handled. */
    public boolean hasReached(long position, long conflatedMark) {
        return dispatcher.position() >= position && (conflated == null || conflated.hasServed(conflatedMark));
    }

    public long conflatedTakes() {
        return conflated == null ? 0 : conflated.takes();
    }

    /** Whether a key has a conflated frame pending, and has not been served since a reading of {@link #conflatedTakes}. */
    public boolean isUnservedSince(Key key, long takes) {
        return conflated != null && conflated.isUnservedSince(key, takes);
    }

    /** Calls a key's timer hook. */
    public <T> void callFor(EventLoop loop, Key key, Consumer<T> hook, T argument) {
        worker.hookKey = key;
        long began = budgetNanos == PoolConfig.NEVER ? 0 : System.nanoTime();
        instance.call(loop.calls, Activity.TIMER_HOOK, Consumer<T>::accept, hook, argument);
        long lasted = budgetNanos == PoolConfig.NEVER ? 0 : System.nanoTime() - began;
        if (lasted > budgetNanos) {
            worker.overBudget(Activity.TIMER_HOOK, key, Worker.NO_SEQUENCE, lasted);
        }
    }
}
