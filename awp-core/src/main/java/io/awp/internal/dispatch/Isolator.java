package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.event.Activity;
import io.awp.internal.shard.FrameView;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds back the calls of keys that are stuck in one, so that a worker can go on with its other keys. */
public interface Isolator {
    /** What becomes of a frame while some key is held. */
    enum Verdict {
        /** It is delivered now. */
        PASS,
        /** The isolator has a copy, and will deliver that. */
        HELD,
        /** It stays where it is, and its source waits. */
        WAIT
    }

    /**
     * Begins to hold a key, whose call goes on running on a thread. The caller owns the worker.
     *
     * @param frame the call's frame, if it has one
     * @return what that thread must call when the call returns, with what it threw
     */
    Consumer<@Nullable Throwable> isolate(
            Key key, Activity call, @Nullable FrameView frame, Thread thread, long lastedNanos);

    /** Keeps a change that the caller's isolated call makes, until that returns. Returns false if the caller is in none. */
    boolean defer(Runnable change);

    Verdict admit(Activity call, FrameView frame);

    boolean holds(Key key);
}
