package io.awp.internal.dispatch;

import io.awp.Key;
import io.awp.internal.routing.InternedKey;

/** Takes the frames that a worker's calls pass on. Its worker polls it at the end of a turn, for as long as any wait. */
public interface Emitter extends Source {
    /** Takes a frame from a {@code byte[]} or a {@link Payload}. Any thread may try. */
    void emit(Key key, Object source, int length, int flags);

    /** Queues a retirement that a call of its worker asks for, behind that worker's emits. Returns false if it need not wait. */
    boolean retireLater(InternedKey key);

    /** Takes out what the frame that is being isolated has emitted, as it may yet fail. Returns what puts that back. */
    Runnable withdraw();

    /** Keeps all that has been emitted so far from being taken back. */
    void keep();

    /** A number that grows after each frame that it takes or sends. Any thread may read it. */
    long progress();

    /** Counts the frames that wait. Any thread may call it. */
    long waiting();
}
