package io.awp.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.RejectedException;
import io.awp.WorkerPool;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Small pools, and the steps that many tests take with them. */
public final class Pools {
    /** The smallest ring. It gives space back after every frame. */
    public static final int TINY_RING = 4096;

    /** The largest payload of the smallest ring. */
    public static final int LARGEST = TINY_RING / 4;

    private Pools() {}

    /** Returns a builder for one worker on the smallest ring. */
    public static WorkerPool.Builder tiny(FrameHandler handler) {
        return WorkerPool.builder()
                .workers(1)
                .ringBytes(TINY_RING)
                .shutdownTimeout(Await.PATIENCE)
                .handler(handler);
    }

    /** Returns the key that tests use when any will do. */
    public static Key anyKey(WorkerPool pool) {
        return pool.key("trades", "BTCUSDT");
    }

    /** Submits the payloads with ids from 0 up to, but without, {@code count}. */
    public static void submitIds(WorkerPool pool, Key key, int count) {
        for (int id = 0; id < count; id++) {
            pool.submit(key, Payloads.of(id));
        }
    }

    /** Holds frame 0 at the gate and fills the ring behind it with small frames. Returns the next id. */
    public static int fill(WorkerPool pool, Key key, Gate gate) {
        pool.submit(key, Payloads.of(0, Payloads.SMALL));
        gate.awaitArrivals(1);
        int limit = pool.metrics().shards().get(key.shard()).ringBytes() / Payloads.SMALL;
        int id = 1;
        while (pool.trySubmit(key, Payloads.of(id, Payloads.SMALL))) {
            if (++id > limit) {
                throw new AssertionError("the ring took more bytes than it has");
            }
        }
        return id;
    }

    /** Runs assertions inside the handler, on the one frame that {@code send} submits to a tiny pool. */
    public static void onOneFrame(Consumer<WorkerPool> send, FrameHandler assertions) {
        var failures = new Failures();
        WorkerPool pool = tiny(assertions).errorHandler(failures).start();
        try (pool) {
            send.accept(pool);
        }
        failures.assertNone();
        assertThat(pool.metrics().processed()).as("frames handled").isEqualTo(1);
    }

    /** Returns the live threads whose names carry a pool's name. */
    public static List<Thread> threadsOf(String poolName) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().contains(poolName))
                .toList();
    }

    /** Asserts that a call is refused for the given reason. */
    public static void assertRejected(RejectedException.Reason reason, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        RejectedException.class,
                        rejected -> assertThat(rejected.reason()).isEqualTo(reason));
    }
}
