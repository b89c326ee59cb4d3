package io.awp.internal.pool;

import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.ThreadlessPool;
import io.awp.Timing;
import java.time.Duration;
import java.util.List;

/**
 * Runs the library's own paths once in each JVM, on a tiny scratch pool.
 *
 * <p>The JVM loads classes and links call sites when they are first reached, which takes heap and much stack. If that first
 * time came with the heap full, a worker could neither free its ring nor step down, and a class whose initializer failed
 * would stay broken for good.
 */
final class Rehearsal {
    private static boolean done;

    private Rehearsal() {}

    static synchronized void once() {
        if (!done) {
            for (RingMode mode : List.of(RingMode.SPSC, RingMode.MPMC)) {
                try {
                    run(mode);
                } catch (IllegalStateException e) {
                    // There is no direct memory, which the user's own pool will say better.
                    return;
                }
            }
            done = true;
        }
    }

    private static void run(RingMode mode) {
        PoolBuilder settings = new PoolBuilder()
                .workers(1)
                .ringBytes(4096)
                .ringMode(mode)
                .timing(Timing.EVERY_FRAME)
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .handler(Rehearsal::failUnlessEmpty);
        ThreadlessPool pool = PoolFactory.startScratch(settings, "rehearsal");
        Key key = pool.key("feed", "symbol");
        try (Producer producer = pool.newProducer()) {
            producer.claim(key, 0).commit();
            producer.claim(key, 0).abort();
        }
        pool.executor(key).execute(() -> {});
        while (pool.trySubmit(key, new byte[0])) {
            // It fills the ring.
        }
        pool.onRoom(key, 0, () -> {});
        pool.retire(key);
        var unused = pool.awaitHandled(Duration.ofSeconds(1));
        pool.submit(pool.keyForShard(0), new byte[1]);
        try {
            pool.drain();
        } catch (IllegalStateException expected) {
            // The handler has failed, and its shard with it.
        }
        pool.halt(Duration.ZERO);
    }

    private static void failUnlessEmpty(Frame frame) {
        if (frame.length() > 0) {
            throw new IllegalStateException("a failure, as rehearsed");
        }
    }
}
