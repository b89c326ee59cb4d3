package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.PoolListener;
import io.awp.RunningCall;
import io.awp.internal.recording.Flight;
import io.awp.internal.worker.CallSnapshot;
import io.awp.internal.worker.RateLimitedLog;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/** Carries events to the listener, and runs callbacks, on a thread of its own, so that posting never waits for user code. */
public final class EventFeed {
    private static final int CAPACITY = 4096;
    private static final String LISTENER_THREW = "the listener threw";
    private static final String CALLBACK_THREW = "a callback of onRoom threw";

    private final Queue<PoolEvent> queue = new MpscAtomicArrayQueue<>(CAPACITY);

    /** Never dropped, and never more than the user has asked for. */
    private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();

    private final AtomicLong dropped = new AtomicLong();
    private final AtomicLong listenerErrors = new AtomicLong();
    private final PoolListener listener;
    private final RateLimitedLog log;
    private final Thread thread;
    private volatile boolean closed;
    private volatile boolean inListener;
    private volatile boolean ended;

    EventFeed(String poolName, PoolListener listener, Runnable whenEnded) {
        this.listener = listener;
        this.log = new RateLimitedLog(poolName);
        this.thread = new Thread(
                () -> {
                    run();
                    ended = true;
                    whenEnded.run();
                },
                poolName + "-events");
        thread.setDaemon(true);
    }

    public void schedule(Runnable callback) {
        callbacks.add(callback);
        LockSupport.unpark(thread);
    }

    void post(Event event) {
        Flight.supervision(event.poolName(), event);
        if (!queue.offer(event)) {
            dropped.incrementAndGet();
        }
        LockSupport.unpark(thread);
    }

    private void run() {
        while (true) {
            boolean last = closed;
            Object call = next();
            Thread.interrupted();
            if (call != null) {
                deliver(call);
            } else if (last) {
                return;
            } else {
                LockSupport.park(this);
            }
        }
    }

    /** Returns a callback or an event. */
    private @Nullable Object next() {
        Runnable callback = callbacks.poll();
        return callback != null ? callback : queue.poll();
    }

    private void run(Object call) {
        if (call instanceof Event event) {
            listener.onEvent(event);
        } else {
            ((Runnable) call).run();
        }
    }

    private void deliver(Object call) {
        inListener = true;
        try {
            run(call);
        } catch (Throwable t) {
            listenerErrors.incrementAndGet();
            log.warnSafely(call instanceof Event ? LISTENER_THREW : CALLBACK_THREW, t);
        } finally {
            inListener = false;
        }
    }

    /** For a feed whose thread was never started: delivers one item on the caller's, and returns false if there is none. */
    boolean deliverOnCaller() {
        Object call = next();
        if (call == null) {
            return false;
        }
        try {
            run(call);
        } catch (RuntimeException | Error e) {
            listenerErrors.incrementAndGet();
            throw e;
        }
        return true;
    }

    /** Lets the thread end once it has delivered what is queued. */
    void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    boolean hasEnded() {
        return ended;
    }

    Optional<RunningCall> runningCall() {
        return inListener ? Optional.of(CallSnapshot.of("listener", thread, null)) : Optional.empty();
    }

    Thread thread() {
        return thread;
    }

    public long dropped() {
        return dropped.get();
    }

    public long listenerErrors() {
        return listenerErrors.get();
    }
}
