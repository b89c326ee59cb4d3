package io.awp;

import io.awp.internal.worker.Worker;

/** Tells a handler which worker it runs on. It may be kept, and read from any thread. */
public sealed interface WorkerContext permits Worker {

    /** Returns the worker's index in the pool, from 0. */
    int index();

    /** Returns the index of the shard that the worker drains. */
    int shard();
}
