package io.awp.internal.worker;

import io.awp.internal.concurrent.Threads;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.shard.ConflationQueue;
import io.awp.internal.shard.ShardFlags;
import io.awp.internal.shard.UrgentTasks;
import org.jspecify.annotations.Nullable;

/** Hands over what does not come through a worker's ring: urgent tasks, and the frames of conflated feeds. */
final class SideDispatcher {
    private final WorkerInstance instance;
    private final Worker worker;
    private final ShardFlags flags;
    private final UrgentTasks urgent;
    private final @Nullable ConflationQueue conflated;
    private final long budgetNanos;

    /** It is open for as long as it holds a frame or a task. */
    final DetachedFrame frame;

    SideDispatcher(WorkerInstance instance, Worker worker) {
        this.instance = instance;
        this.worker = worker;
        this.flags = worker.shard().flags();
        this.urgent = worker.shard().urgentTasks();
        this.conflated = worker.shard().conflation();
        this.budgetNanos = worker.context.config().callbacks().handlerBudget();
        this.frame = new DetachedFrame(instance);
    }

    boolean hasWork() {
        return flags.has(ShardFlags.URGENT) || (conflated != null && conflated.hasWork());
    }

    /** Whether nothing is left, and nothing more can come. The shard must be closed. */
    boolean isDrained() {
        return !flags.has(ShardFlags.URGENT) && (conflated == null || conflated.sealAll());
    }

    /** Takes urgent tasks, then conflated frames, and returns how many. It throws as {@link FrameDispatcher} does. */
    int dispatch(EventLoop loop) {
        int calls = 0;
        long began = instance.turns().beginSlice(loop);
        while (!flags.has(ShardFlags.HALTED)
                && (calls == 0 || instance.turns().hasTimeLeft(loop, calls, began))
                && take(loop)) {
            calls++;
            deliver(loop.calls);
        }
        return calls;
    }

    /** What was accepted after a move was asked for is left to the next thread, so that is checked last. */
    private boolean take(EventLoop loop) {
        if (flags.has(ShardFlags.URGENT)) {
            return !loop.hasChanged() && hasRoomToRecord(0) && urgent.take(frame);
        }
        return conflated != null
                && conflated.hasWork()
                && !loop.hasChanged()
                && hasRoomToRecord(conflated.maxPayload())
                && conflated.take(frame);
    }

    private boolean hasRoomToRecord(int payloadBytes) {
        return worker.recorder == null || worker.recorder.prepare(payloadBytes);
    }

    private void record(CallRecorder recorder) {
        if (conflated == null || frame.ownTask() != null) {
            recorder.urgentTask(frame.key(), frame.sequence());
        } else {
            recorder.conflatedFrame(frame.ring(), frame.recordOffset(), frame.sequence(), conflated.takes());
        }
    }

    private void deliver(CallState calls) {
        if (worker.recorder != null) {
            record(worker.recorder);
        }
        Runnable task = frame.ownTask();
        Throwable failure = null;
        long began = budgetNanos == PoolConfig.NEVER ? 0 : System.nanoTime();
        long ticket = calls.enter(CallState.call(task == null ? Activity.HANDLER : Activity.TASK, worker.index()));
        try {
            if (task == null) {
                instance.dispatcher.handler.onFrame(frame);
            } else {
                task.run();
            }
        } catch (Throwable t) {
            failure = t;
        }
        long lasted = budgetNanos == PoolConfig.NEVER ? 0 : System.nanoTime() - began;
        calls.leave(ticket);
        if (lasted > budgetNanos) {
            worker.overBudget(CallState.activity(ticket), frame.key(), frame.sequence(), lasted);
        }
        if (failure == null) {
            instance.dispatcher.countProcessed();
            finish();
            return;
        }
        Throwable fatal = instance.handleFailure(calls, frame, failure);
        dropHeld();
        if (fatal != null) {
            throw Threads.rethrow(fatal);
        }
    }

    /** Counts what it holds, if anything, as failed. */
    void dropHeld() {
        if (frame.isOpen()) {
            instance.dispatcher.countFailed();
            finish();
        }
    }

    private void finish() {
        frame.close();
        if (conflated != null) {
            conflated.finish(false);
        }
    }

    /** Lets a key go on whose frame was left to an abandoned call. */
    void recover() {
        if (conflated != null) {
            conflated.finish(true);
        }
    }
}
