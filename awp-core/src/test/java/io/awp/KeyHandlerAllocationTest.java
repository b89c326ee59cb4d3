package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Allocations;
import io.awp.testing.Await;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Workers;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Once a key has its handler and has used its timers, frames and timers make no garbage. */
class KeyHandlerAllocationTest {
    private static final int KEYS = 500;
    private static final long HOUR = 3_600_000_000_000L;

    private final AtomicLong fired = new AtomicLong();

    private KeyHandler handlerFor(KeyContext context) {
        return new KeyHandler() {
            @Override
            public void onFrame(Frame frame) {
                long now = context.nanoTime();
                context.schedule(0, now + HOUR);
                context.schedule(1, now);
                context.cancel(1);
                context.schedule(2, now + HOUR);
                context.schedule(2, now);
            }

            @Override
            public void onTimer(int timer, long deadlineNanos) {
                fired.incrementAndGet();
            }
        };
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void framesReschedulingCancellingAndFiringAllocateNothing(boolean setClock) {
        WorkerPool.Builder builder = Pools.tiny(frame -> {}).handlerPerKey(this::handlerFor);
        try (WorkerPool pool = (setClock ? builder.clock(fired::get) : builder).start()) {
            List<Key> keys = IntStream.range(0, KEYS)
                    .mapToObj(i -> pool.key("trades", "S" + i))
                    .toList();
            Thread worker = Workers.threadOf(pool, 0);
            // The first rounds load classes, and the compiler may allocate in any.
            long least = Long.MAX_VALUE;
            for (int round = 1; round <= 20 && least > 0; round++) {
                long before = Allocations.bytesOf(worker);
                long target = (long) round * KEYS;
                keys.forEach(key -> pool.submit(key, Payloads.of(target)));
                Await.until("each key's timer fires", () -> fired.get() == target);
                least = Math.min(least, Allocations.bytesOf(worker) - before);
            }
            assertThat(least).isZero();
        }
    }
}
