package io.awp.internal.supervision;

import io.awp.PoolEvent;
import io.awp.PoolListener;
import io.awp.RunningCall;
import io.awp.internal.worker.CallSnapshot;
import io.awp.internal.worker.RateLimitedLog;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;

/** Carries events to the listener on a thread of its own, so that posting one never waits for user code. */
public final class EventFeed {
    private static final int CAPACITY = 4096;

    private final Queue<PoolEvent> queue = new MpscAtomicArrayQueue<>(CAPACITY);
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

    void post(PoolEvent event) {
        if (!queue.offer(event)) {
            dropped.incrementAndGet();
        }
        LockSupport.unpark(thread);
    }

    private void run() {
        while (true) {
            boolean last = closed;
            PoolEvent event = queue.poll();
            Thread.interrupted();
            if (event != null) {
                deliver(event);
            } else if (last) {
                return;
            } else {
                LockSupport.park(this);
            }
        }
    }

    private void deliver(PoolEvent event) {
        inListener = true;
        try {
            listener.onEvent(event);
        } catch (Throwable t) {
            listenerErrors.incrementAndGet();
            log.warn(() -> "the listener threw on " + event.kind(), t);
        } finally {
            inListener = false;
        }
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
