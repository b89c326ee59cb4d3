package io.awp.examples.modes;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.WorkerPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Several feed threads share a worker's ring, and each one's frames stay in order. This is the default mode. */
public final class Mpsc {
    private static final List<String> VENUES = List.of("east", "west", "north");
    private static final int FRAMES_EACH = 50_000;

    private Mpsc() {}

    public static void main(String[] args) throws InterruptedException {
        long[] inOrder = new long[VENUES.size()]; // by key id
        try (WorkerPool pool = WorkerPool.builder()
                .ringMode(RingMode.MPSC)
                .workers(1)
                .handler(frame -> {
                    int id = frame.key().id();
                    if (frame.getLong(0) == inOrder[id]) {
                        inOrder[id]++;
                    }
                })
                .start()) {
            List<Thread> threads = new ArrayList<>();
            for (String venue : VENUES) {
                Thread thread = new Thread(() -> send(pool, pool.key(venue, "BTCUSDT")), venue);
                thread.start();
                threads.add(thread);
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
        System.out.println(VENUES.size() + " producers, 1 worker: " + Arrays.toString(inOrder) + " of " + FRAMES_EACH
                + " frames each in order");
    }

    private static void send(WorkerPool pool, Key key) {
        try (Producer producer = pool.newProducer()) {
            for (long number = 0; number < FRAMES_EACH; number++) {
                try (Claim claim = producer.claim(key, Long.BYTES)) {
                    claim.putLong(0, number).commit();
                }
            }
        }
    }
}
