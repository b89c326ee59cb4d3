package io.awp;

import io.awp.internal.message.RecordCodec;
import io.awp.internal.shard.FrameView;
import java.util.Optional;

/** A {@link Payload} with its key, as a handler sees it. It is valid only during the call that it was passed to. */
public sealed interface Frame extends Payload permits FrameView {

    /** Returns the key that the frame was submitted under. */
    Key key();

    /**
     * Returns the frame's place among the accepted frames and tasks of its shard's ring: 0, 1, 2 and so on. A
     * {@linkplain WorkerPool.Builder#conflatedFeeds conflated} frame has its place among its key's instead, so a gap
     * shows how many were replaced; and an urgent task has its place among those.
     */
    long sequence();

    /**
     * Returns the {@link System#nanoTime()} at which the submit or claim began, before any wait for room. A frame that
     * was accepted before a resume has the earlier process's reading.
     *
     * @throws IllegalStateException unless {@link WorkerPool.Builder#timestamps} is on
     */
    long submitNanos();

    /**
     * Returns whether the pool has stopped waiting for this call, under {@link StallPolicy#RESTART} or at a shutdown's
     * deadline. The bytes stay valid, but later frames may be handled meanwhile, so the call should return without
     * further effect.
     */
    boolean isAbandoned();

    /**
     * Returns whether an earlier process had begun this call when it died, so that its effects outside may have happened. The
     * handler's own state is as before that attempt. See {@link WorkerPool.Builder#resumeFrom}.
     */
    boolean isRedelivered();

    /** Returns whether the frame's flags are a type's id. */
    default boolean is(MessageType<?> type) {
        return flags() == type.id();
    }

    /**
     * Returns the message that the frame carries. It stays valid after the call.
     *
     * @throws IllegalArgumentException if the frame is of another type, is too short, or has an unknown constant of an enum
     */
    default <T extends Record> T as(MessageType<T> type) {
        return ((RecordCodec<T>) type).decode(this);
    }

    /** Returns the {@link KeyExecutor} task that this frame stands for. Only an {@link ErrorHandler} gets such frames.
     */
    Optional<Runnable> task();
}
