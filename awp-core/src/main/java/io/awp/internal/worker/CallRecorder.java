package io.awp.internal.worker;

import io.awp.Key;
import io.awp.KeyContext;
import io.awp.WorkerContext;
import io.awp.internal.ring.Ring;

/**
 * Is told of each call that one worker is about to make, and of what the call then learns. It outlives restarts, and only the
 * worker's owner calls it. Its methods may wait for a bounded time, and allocate nothing.
 */
public interface CallRecorder {
    /** Comes before a frame or a task is taken. If it returns false the shard has failed, and must leave that where it is. */
    boolean prepare(int payloadBytes);

    /** A frame or a task of a ring. It does {@link #prepare} too, and returns as that does. */
    boolean ringRecord(Ring ring, long position, long word, long sequence);

    /** A conflated frame, and which of the shard's takes it is, from 1. */
    void conflatedFrame(Ring slab, int offset, long sequence, long take);

    void urgentTask(Key key, long sequence);

    void factory(WorkerContext.StartReason reason);

    void start();

    void batchEnd();

    void tick(long nowNanos);

    void timer(Key key, int timer, long deadlineNanos);

    void retirement(Key key);

    void stop();

    /** The running call has read its {@link KeyContext}'s clock. */
    void clockReading(long nanos);

    /** The last call has thrown. */
    void threw();

    /** Does for the record what {@link WorkerExtension#distrust} does. It never waits if the call was abandoned. */
    void handlerLost(Key key, boolean abandoned);

    /** The last call is over. The next one says so too, so this is needed only before the worker does something else. */
    void returned();
}
