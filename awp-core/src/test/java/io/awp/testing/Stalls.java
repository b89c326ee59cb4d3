package io.awp.testing;

import io.awp.ErrorPolicy;
import io.awp.FrameHandler;
import io.awp.PoolListener;
import io.awp.StallPolicy;
import io.awp.WorkerPool;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Pools whose supervisor loses patience quickly. */
public final class Stalls {
    /** Short, yet far longer than a crowded machine keeps a healthy call off its core. */
    public static final Duration THRESHOLD = Duration.ofMillis(150);

    /** For calls that will not return anyway. */
    public static final Duration GRACE = Duration.ofMillis(20);

    private Stalls() {}

    /** Returns a builder for a {@linkplain Pools#tiny tiny} pool with these limits, that restarts its workers after stalls and errors. */
    public static WorkerPool.Builder watched(FrameHandler handler, PoolListener listener) {
        return Pools.tiny(handler)
                .stallThreshold(THRESHOLD)
                .stallGrace(GRACE)
                .stallPolicy(StallPolicy.RESTART)
                .errorPolicy(ErrorPolicy.RESTART)
                .listener(listener);
    }

    /** Lets time pass, to show that the supervisor does nothing in it. */
    public static void letPass(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
