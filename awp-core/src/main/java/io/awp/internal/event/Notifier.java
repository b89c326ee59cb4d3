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
 * Tells user code of what happens in a pool. Events and room callbacks each have a {@link Courier}, so a slow listener
 * delays only later events.
 */
public final class Notifier {
    private static final int CAPACITY = 4096;

    private final boolean scratch;
    private final Courier<PoolEvent> events;

    /** Never drops one, and never holds more than the user has asked for. The supervisor starts it on demand. */
    private final Courier<Runnable> callbacks;

    private final List<Courier<?>> couriers;
    private final AtomicLong dropped = new AtomicLong();
    private volatile @Nullable Thread supervisor;

    public Notifier(PoolConfig config) {
        String poolName = config.name();
        PoolListener listener = config.callbacks().listener();
        scratch = config.scratch();
        RateLimitedLog log = new RateLimitedLog(poolName);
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
        couriers = List.of(callbacks, events);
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
        callbacks.offer(callback);
        if (!callbacks.isStarted()) {
            wakeSupervisor();
        }
    }

    public void startListener() {
        events.start();
    }

    /** Starts the thread for room callbacks, if one waits for it. */
    public void startCallbacksIfNeeded() {
        if (!callbacks.isStarted() && !callbacks.isEmpty()) {
            callbacks.start();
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
        while (callbacks.deliverOne() || events.deliverOne()) {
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
