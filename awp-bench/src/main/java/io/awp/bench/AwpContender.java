package io.awp.bench;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.WaitStrategy;
import io.awp.WorkerPool;

/** The MPSC pool, through claims. */
final class AwpContender implements Contender {
    @Override
    public void run(int frames, int workerCpu, Tally tally) {
        try (WorkerPool pool = WorkerPool.builder()
                        .workers(1)
                        .pinTo(workerCpu)
                        .waitStrategy(WaitStrategy.busySpin())
                        .handler(frame -> tally.addFrame(frame.getLong(0)
                                + frame.getLong(8)
                                + frame.getLong(16)
                                + frame.getLong(24)
                                + frame.getLong(32)
                                + frame.getLong(40)
                                + frame.getLong(48)
                                + frame.getLong(56)))
                        .start();
                Producer producer = pool.newProducer()) {
            Key key = pool.key("trades", "BTCUSDT");
            tally.begin();
            for (int n = 0; n < frames; n++) {
                send(producer, key, n);
            }
        }
    }

    private static void send(Producer producer, Key key, long n) {
        try (Claim claim = producer.claim(key, WORDS * Long.BYTES)) {
            claim.putLong(0, n)
                    .putLong(8, n + 1)
                    .putLong(16, n + 2)
                    .putLong(24, n + 3)
                    .putLong(32, n + 4)
                    .putLong(40, n + 5)
                    .putLong(48, n + 6)
                    .putLong(56, n + 7);
            claim.commit();
        }
    }
}
