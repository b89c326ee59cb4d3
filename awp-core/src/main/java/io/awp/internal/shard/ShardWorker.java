package io.awp.internal.shard;

import io.awp.internal.concurrent.Actor;

/** What a shard needs of the workers that drain it. No method blocks. */
public interface ShardWorker {
    /** Wakes its thread if that is parked or napping, and returns whether it was. */
    boolean wake();

    /** Wakes its thread only if that is parked, and returns whether it was. */
    boolean wakeForFrame();

    /** Wakes its thread only if that is napping. */
    void endNap();

    /** Whether it cannot run for as long as the calling thread waits. */
    boolean isHeldUpByCaller();

    /** Whether the pool's start is waiting for the calling thread. */
    boolean isStartWaitingForCaller();

    /** Whether the calling thread is in a call of any worker of its pool. */
    boolean isCallerOfItsPool();

    Actor actor();
}
