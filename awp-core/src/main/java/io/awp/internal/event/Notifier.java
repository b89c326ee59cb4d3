package io.awp.internal.event;

import io.awp.PoolEvent;
import io.awp.PoolListener;
import io.awp.internal.config.PoolConfig;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Tells user code of what happens in a pool. Events, room callbacks and log lines each have a {@link Courier}, so no worker
 * waits for any of them, and a slow listener delays only later events.
 */
public final class Notifier {
    private static final int CAPACITY = 4096;

    private final boolean scratch;
    private final Courier<PoolEvent> events;

    /** Never drops one, and never holds more than the user has asked for. The supervisor starts it on demand. */
    private final Courier<Runnable> callbacks;

    /** The supervisor starts this one on demand too. */
    private final Courier<Runnable> lines;

    private final String poolName;
    private final List<Courier<?>> couriers;
    private final AtomicLong dropped = new AtomicLong();
    private volatile @Nullable Thread supervisor;

    public Notifier(PoolConfig config) {
        poolName = config.name();
        PoolListener listener = config.callbacks().listener();
        scratch = config.scratch();
        RateLimitedLog log = new RateLimitedLog(poolName, Runnable::run);
        events = new Courier<>(
                "listener",
                poolName + "-events",
                new MpscAtomicArrayQueue<>(CAPACITY),
                listener::onEvent,
                log,
                this::wakeSupervisor);
        callbacks = new Courier<>(
                "callback of onRoom",
                poolName + "-events-room",
                new ConcurrentLinkedQueue<>(),
                Runnable::run,
                log,
                this::wakeSupervisor);
        lines = new Courier<>(
                "logger", poolName + "-log", new ConcurrentLinkedQueue<>(), Runnable::run, log, this::wakeSupervisor);
        couriers = List.of(callbacks, events, lines);
    }

    /** Returns a log with a rate limit of its own, whose callers never wait for the logger while the pool runs. */
    public RateLimitedLog newLog() {
        return new RateLimitedLog(poolName, line -> {
            if (lines.isClosed()) {
                line.run();
            } else {
                send(lines, line);
            }
        });
    }

    /** Queues an event. It neither blocks nor throws. */
    public void post(Event event) {
        try {
            if (!scratch) {
                Flight.event(event);
            }
        } catch (RuntimeException | Error e) {
            // The listener may still hear of it.
        }
        if (!events.offer(event)) {
            dropped.incrementAndGet();
        }
    }

    /** Counts an event that could not be made, as on a full heap. */
    public void countDropped() {
        dropped.incrementAndGet();
    }

    public void schedule(Runnable callback) {
        send(callbacks, callback);
    }

    private void send(Courier<Runnable> courier, Runnable item) {
        courier.offer(item);
        if (!courier.isStarted()) {
            wakeSupervisor();
        }
    }

    public void startListener() {
        events.start();
    }

    /** Starts the threads for room callbacks and for the log, if anything waits for them. */
    public void startCouriersIfNeeded() {
        for (int i = 0; i < couriers.size(); i++) {
            Courier<?> courier = couriers.get(i);
            if (!courier.isStarted() && !courier.isEmpty()) {
                courier.start();
            }
        }
    }

    public void setSupervisor(Thread thread) {
        supervisor = thread;
    }

    /** Has the supervisor look now, rather than at its next interval. */
    public void wakeSupervisor() {
        LockSupport.unpark(supervisor);
    }

    public List<Courier<?>> couriers() {
        return couriers;
    }

    /** Delivers all that is queued on the calling thread, up to the first throw. */
    public void deliverOnCaller() {
        while (callbacks.deliverOne() || events.deliverOne() || lines.deliverOne()) {
            // Each call delivers one item.
        }
    }

    public long droppedEvents() {
        return dropped.get();
    }

    public long callbackErrors() {
        return events.errors() + callbacks.errors();
    }
}
