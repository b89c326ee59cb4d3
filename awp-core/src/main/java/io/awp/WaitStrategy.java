package io.awp;

import io.awp.internal.config.Waiting;
import java.util.function.Supplier;
import org.agrona.concurrent.IdleStrategy;

/** What a thread does while its workers' rings are empty. Strategies are immutable, and may be shared between pools. */
public sealed interface WaitStrategy permits Waiting {

    /**
     * Spins briefly, then parks until a producer wakes it, or naps under heavy load on shared cores. An idle thread
     * uses no CPU.
     */
    static WaitStrategy parking() {
        return Waiting.PARKING;
    }

    /** Spins briefly, then yields for ever. It uses a whole core unless other threads want it. */
    static WaitStrategy yielding() {
        return Waiting.YIELDING;
    }

    /** Spins for ever. It gives the lowest latency, and needs a core for each thread. */
    static WaitStrategy busySpin() {
        return Waiting.BUSY_SPIN;
    }

    /**
     * Idles with an Agrona strategy. Producers do not wake such a worker, so a frame may wait out a whole sleep.
     *
     * @param strategies asked once by each thread, since most strategies keep state
     */
    static WaitStrategy idling(Supplier<? extends IdleStrategy> strategies) {
        return Waiting.idling(strategies);
    }
}
