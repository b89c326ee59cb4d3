package io.awp;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A {@link KeyHandler} or {@link FrameHandler} whose state can go into a snapshot. A pool that {@linkplain
 * WorkerPool.Builder#resumeFrom resumes} then replays only the calls since the last snapshot, and reuses its older files.
 *
 * <p>A shard takes no snapshot while any of its handlers lacks this interface, so give a handler without state empty
 * methods.
 *
 * <p>Both methods run on the handler's worker, between its other calls. The pool saves a key's timers itself. The bytes
 * outlive your program's version, so begin them with a version number if their layout may change.
 */
public interface Stateful {
    /** Writes all the state that later calls depend on, and changes none of it. After a throw, the snapshot does not count. */
    void save(DataOutput out) throws IOException;

    /**
     * Reads exactly what {@link #save} wrote, into a handler that has just been made and has had no frame. A throw fails the
     * pool's start.
     */
    void restore(DataInput in) throws IOException;
}
