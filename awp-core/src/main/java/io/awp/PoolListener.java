package io.awp;

/**
 * Hears what the supervisor sees and does. Events arrive in order, after the fact, on one thread of the pool's own, so
 * a slow listener delays nothing but later events. Up to 4,096 wait for it; more are counted in {@link
 * PoolMetrics#droppedEvents()}. If it throws, that is logged and counted in {@link PoolMetrics#callbackErrors()}.
 *
 * <p>It may call any method of the pool, except those of a threadless pool that poll or wait. To stop the pool,
 * prefer {@link WorkerPool#requestShutdown}.
 */
@FunctionalInterface
public interface PoolListener {

    /** Takes note of an event. */
    void onEvent(PoolEvent event);
}
