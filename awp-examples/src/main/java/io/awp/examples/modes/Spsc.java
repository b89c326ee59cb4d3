package io.awp.examples.modes;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.WorkerPool;

/** One feed thread and one worker on a ring: the cheapest mode, and frames stay in order. */
public final class Spsc {
    private static final int FRAMES = 100_000;

    private Spsc() {}

    public static void main(String[] args) {
        long[] inOrder = new long[1]; // Only the worker writes it, so it needs no lock.
        try (WorkerPool pool = WorkerPool.builder()
                        .ringMode(RingMode.SPSC)
                        .workers(1)
                        .handler(frame -> {
                            if (frame.getLong(0) == inOrder[0]) {
                                inOrder[0]++;
                            }
                        })
                        .start();
                Producer producer = pool.newProducer()) {
            Key key = pool.key("trades", "BTCUSDT");
            for (long number = 0; number < FRAMES; number++) {
                try (Claim claim = producer.claim(key, Long.BYTES)) {
                    claim.putLong(0, number).commit();
                }
            }
        }
        System.out.println("1 producer, 1 worker: " + inOrder[0] + " of " + FRAMES + " frames in order");
    }
}
