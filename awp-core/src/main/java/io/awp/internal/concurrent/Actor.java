package io.awp.internal.concurrent;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One who can own a ring's single end or a producer: a plain thread, or a worker of any pool. A worker stays the same
 * actor when it moves to another thread, and workers that share a thread are different actors. A restart makes a new
 * actor, which {@linkplain #succeeds succeeds} the old one.
 */
public abstract class Actor {
    /** Stands for no owner. */
    public static final Actor NOBODY = new PlainThread(new Thread(null, null, "nobody", 0, false));

    /** For each running thread of any pool, the worker whose call it is in, if any. */
    private static final Map<Thread, Supplier<? extends @Nullable Actor>> POOL_THREADS = new ConcurrentHashMap<>();

    private final @Nullable Thread plainThread;
    private volatile @Nullable Object blocker;
    private volatile boolean deadlocked;
    private volatile boolean ownsSingleEnd;

    /** Makes a worker's actor. */
    protected Actor() {
        this(null);
    }

    private Actor(@Nullable Thread plainThread) {
        this.plainThread = plainThread;
    }

    /** Says how to find the worker that the calling thread is running, until {@link #leavePool}. */
    public static void enterPool(Supplier<? extends @Nullable Actor> running) {
        POOL_THREADS.put(Thread.currentThread(), running);
    }

    public static void leavePool() {
        POOL_THREADS.remove(Thread.currentThread());
    }

    /** Returns the worker that is calling, or null for a plain thread. It allocates nothing. */
    public static @Nullable Actor currentWorker() {
        Supplier<? extends @Nullable Actor> running = POOL_THREADS.get(Thread.currentThread());
        return running == null ? null : running.get();
    }

    public static Actor current() {
        Actor worker = currentWorker();
        return worker != null ? worker : new PlainThread(Thread.currentThread());
    }

    /** The caller's {@link #identity}. It allocates nothing. */
    public static Object currentIdentity() {
        Actor worker = currentWorker();
        return worker != null ? worker : Thread.currentThread();
    }

    /** An object that is the same for equal actors. */
    public final Object identity() {
        return plainThread != null ? plainThread : this;
    }

    /** Whether this actor is the caller. */
    public final boolean isCurrent() {
        return plainThread == Thread.currentThread() || isCurrentWorker();
    }

    protected abstract boolean isCurrentWorker();

    /** The thread that it runs on, or ran on last. */
    public abstract Thread thread();

    /** Whether it will run no more code. If so, the caller sees all that it wrote. */
    public abstract boolean hasEnded();

    /** Whether it has ended, and no successor will come for what it owns. */
    public boolean isGone() {
        return hasEnded();
    }

    /** Whether its pool has given up on its call, which may still run. */
    public boolean isAbandoned() {
        return false;
    }

    /** Whether its worker has gone on without its call, which may still run and must lose nothing. */
    public boolean isIsolated() {
        return false;
    }

    /** Whether it has ever owned a ring's single end, which two threads cannot share. */
    public final boolean ownsSingleEnd() {
        return ownsSingleEnd;
    }

    final void markOwnerOfSingleEnd() {
        ownsSingleEnd = true;
    }

    /** Whether it is a later start of the same worker as another. */
    public boolean succeeds(Actor other) {
        return false;
    }

    /** The full shard that a worker's call is waiting on, if any. */
    public final @Nullable Object blocker() {
        return blocker;
    }

    public final void setBlocker(@Nullable Object shard) {
        blocker = shard;
        deadlocked = false;
    }

    /** Says that its wait for room can never end. */
    public final void markDeadlocked() {
        deadlocked = true;
    }

    /** Returns whether its present wait for room has been found to be endless. */
    public final boolean isDeadlocked() {
        return deadlocked && blocker != null;
    }

    /** Names it in a message. */
    public String describe() {
        Thread thread = thread();
        return "thread " + (thread.getName().isEmpty() ? thread.toString() : '"' + thread.getName() + '"');
    }

    private static final class PlainThread extends Actor {
        private final Thread thread;

        PlainThread(Thread thread) {
            super(thread);
            this.thread = thread;
        }

        @Override
        protected boolean isCurrentWorker() {
            return false;
        }

        @Override
        public Thread thread() {
            return thread;
        }

        @Override
        public boolean hasEnded() {
            return !thread.isAlive();
        }
    }
}
