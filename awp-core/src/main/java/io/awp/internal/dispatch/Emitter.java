package io.awp.internal.dispatch;

import io.awp.Key;

/** Takes the frames that a worker's calls pass on. Its worker polls it at the end of a turn, for as long as any wait. */
public interface Emitter extends Source {
    /** Takes a frame from a {@code byte[]} or a {@link Payload}. Any thread may try. */
    void emit(Key key, Object source, int length, int flags);

    /** Drops what the frame that has just failed its shard has emitted. */
    void takeBack();

    /** A number that grows after each frame that it takes or sends. Any thread may read it. */
    long progress();

    /** Counts the frames that wait. Any thread may call it. */
    long waiting();
}
