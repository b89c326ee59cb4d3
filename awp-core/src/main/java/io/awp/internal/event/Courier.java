package io.awp.internal.event;

import io.awp.internal.concurrent.Threads;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Passes queued items to user code, in order, on a thread of its own, so that nobody who queues one waits for that code.
 * In a threadless pool the thread is never started, and the caller delivers.
 */
public final class Courier<T> {
    private final String role;
    private final Queue<T> queue;
    private final Consumer<T> recipient;
    private final RateLimitedLog log;
    private final Supplier<String> threwMessage;
    private final Thread thread;
    private final AtomicLong errors = new AtomicLong();
    private volatile boolean started;
    private volatile boolean closed;
    private volatile boolean delivering;
    private volatile boolean ended;

    Courier(String role, String threadName, Queue<T> queue, Consumer<T> recipient, RateLimitedLog log, Runnable onEnd) {
        this.role = role;
        this.queue = queue;
        this.recipient = recipient;
        this.log = log;
        this.threwMessage = () -> "the " + role + " threw";
        this.thread = Threads.daemon(threadName, () -> {
            run();
            ended = true;
            onEnd.run();
        });
    }

    public synchronized void start() {
        if (!started) {
            thread.start();
            started = true;
        }
    }

    public boolean isStarted() {
        return started;
    }

    /** Returns false if the queue is full. */
    boolean offer(T item) {
        boolean taken = queue.offer(item);
        LockSupport.unpark(thread);
        return taken;
    }

    boolean isClosed() {
        return closed;
    }

    public boolean isEmpty() {
        return queue.isEmpty();
    }

    private void run() {
        while (true) {
            boolean last = closed;
            Thread.interrupted();
            try {
                if (!deliverOne()) {
                    if (last) {
                        return;
                    }
                    LockSupport.park(this);
                }
            } catch (Throwable t) {
                log.warn(threwMessage, t);
            } finally {
                delivering = false;
            }
        }
    }

    /** Delivers one item on the calling thread, and throws what the recipient throws. Returns false if there is none. */
    public boolean deliverOne() {
        T item = queue.poll();
        if (item == null) {
            return false;
        }
        delivering = started;
        try {
            recipient.accept(item);
        } catch (Throwable t) {
            errors.incrementAndGet();
            throw t;
        }
        return true;
    }

    /** Lets the thread end once it has delivered what is queued. */
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    /** Whether it has ended, or has never had anything to deliver. */
    public boolean isDone() {
        return started ? ended : queue.isEmpty();
    }

    public boolean isDelivering() {
        return delivering;
    }

    /** Says in words what it calls. */
    public String role() {
        return role;
    }

    public Thread thread() {
        return thread;
    }

    public long errors() {
        return errors.get();
    }
}
