package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.event.Activity;
import io.awp.internal.shard.FrameView;
import org.jspecify.annotations.Nullable;

/** Sees each call of one worker before it is made, and what the call then learns. Only the worker's owner calls it. */
public interface CallObserver {
    /** Comes before a frame or a task. If it returns false the shard has failed, and the call is not made. */
    default boolean beforeFrame(Activity call, FrameView frame) {
        return true;
    }

    /** Comes before a {@linkplain Activity#isHook hook}, with its arguments. */
    default void beforeHook(Activity call, @Nullable Key key, int detail, long value) {}

    /** The running call has read the pool's clock. Returns the time to give it. */
    long clockRead(long nanos);

    /** The last call has thrown. */
    void threw();

    /** The frame that has just failed stays with its source; or, once its shard is reopened, it is skipped with no call. */
    default void frameKept(Activity call, FrameView frame, boolean skipped) {}

    /** A retirement that a call had asked for has been accepted. */
    default void retirementSent() {}

    /** The last call is over. The next one implies that too, so this comes only after hooks. */
    default void returned() {}

    /** A key has lost its handler. If its call was abandoned, this comes on another thread and must not wait. */
    default void handlerLost(Key key, boolean abandoned) {}
}
