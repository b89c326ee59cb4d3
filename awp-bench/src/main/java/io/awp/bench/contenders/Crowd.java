package io.awp.bench.contenders;

import io.awp.Claim;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.WorkerPool;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Runs pools of every mode with other handlers, so that the compiler's profiles are those of a mixed application. */
final class Crowd {
    private static final int FRAMES = 100_000;

    private Crowd() {}

    static void run() {
        AtomicLong total = new AtomicLong();
        List<FrameHandler> handlers = List.of(
                frame -> total.addAndGet(frame.getInt(0)),
                frame -> total.addAndGet(frame.key().id()),
                frame -> total.addAndGet(frame.sequence()),
                frame -> total.addAndGet(frame.toByteArray().length));
        for (int lap = 0; lap < 2; lap++) {
            int next = 0;
            for (RingMode mode : RingMode.values()) {
                flood(WorkerPool.builder()
                        .workers(2)
                        .workersPerShard(mode.isMultiConsumer() ? 2 : 1)
                        .ringMode(mode)
                        .timestamps(next == 0)
                        .handler(handlers.get(next++)));
            }
        }
    }

    private static void flood(WorkerPool.Builder builder) {
        byte[] bytes = new byte[24];
        try (WorkerPool pool = builder.start();
                Producer producer = pool.newProducer()) {
            for (int n = 0; n < FRAMES; n++) {
                Key key = pool.keyForHash(n);
                pool.submit(key, bytes);
                try (Claim claim = producer.claim(key, 8 + n % 200)) {
                    claim.putLong(0, n).commit();
                }
            }
        }
    }
}
