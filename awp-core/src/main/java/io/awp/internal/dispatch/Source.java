package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.config.PoolConfig;
import io.awp.internal.event.Activity;
import io.awp.internal.shard.FrameView;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Yields a worker's calls: the frames of its ring, its urgent tasks, or whatever a feature plugs in. A source makes no call
 * itself. It hands each to the {@link Invoker}.
 *
 * <p>A source outlives its worker's restarts and moves. Only the worker's owner uses it, except where a method says otherwise.
 * While the invoker is in a call, the supervisor may take the worker away; the invoker then throws {@link CallAbandoned}, and
 * the source must touch nothing more.
 */
public interface Source {
    /** Makes up to {@code limit} calls, for as long as {@link Invoker#mayCall}. Returns the amount of work that it did. */
    int poll(Invoker invoker, int limit);

    /** Whether a poll would do anything that does not wait for the clock. */
    boolean hasWork();

    /** When it must be polled next, on the pool's clock. */
    default long nextDeadline() {
        return PoolConfig.NEVER;
    }

    /** How long its thread may sleep, if its work comes with no wake-up. The time is {@link System#nanoTime()}. */
    default long nanosUntilPoll(long now) {
        return PoolConfig.NEVER;
    }

    /** Returns whether it holds nothing of a retired key, and will take nothing more. */
    default boolean letGoOf(Key retired) {
        return true;
    }

    /** Returns whether it holds nothing that a drain must wait for, and will take nothing more. The shard is closed. */
    default boolean isDrained() {
        return true;
    }

    /**
     * Learns that the worker goes on without a call, or that an {@link Error} has ended it. If its own view {@linkplain
     * FrameView#isDetached went with the call}, it steps past that record and does not reuse its memory.
     *
     * @param key the key whose state can no longer be trusted, if any
     */
    default void callLost(Activity call, @Nullable Key key, boolean abandoned) {}

    /** Undoes what it can of the frame's call that has just failed its shard, as that frame will be retried or skipped. */
    default void takeBack() {}

    /** Comes ahead of the stop hooks, if the worker was serving and its shard has not failed. It may make calls. */
    default void beforeStop(Invoker invoker) {}

    /** Adds the frames and tasks that it still holds, other than those in a ring's backlog. The worker has stopped. */
    default void listLeftOver(List<FrameView> left) {}

    /** Counts the frames and tasks that it has accepted outside the ring. Any thread may call it. */
    default long submitted() {
        return 0;
    }

    /** Returns a test of whether all that it has accepted so far, and that no barrier covers, is handled. Any thread may call it. */
    default BooleanSupplier mark() {
        return () -> true;
    }
}
