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
                        .handler(frame -> {
                            long sum = 0;
                            for (int w = 0; w < WORDS; w++) {
                                sum += frame.getLong(w * Long.BYTES);
                            }
                            tally.addFrame(sum);
                        })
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
            for (int w = 0; w < WORDS; w++) {
                claim.putLong(w * Long.BYTES, n + w);
            }
            claim.commit();
        }
    }
}
