package io.awp.examples;

import io.awp.WorkerPool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Three feed readers share a pool. Mark prices come in bursts for all symbols at once, so they are a broadcast feed:
 * they get a worker of their own, and trades and depth never queue behind them.
 */
public final class Feeds {
    private static final List<String> FEEDS = List.of("trades", "depth", "markPrice");
    private static final List<String> SYMBOLS = List.of("BTCUSDT", "ETHUSDT", "SOLUSDT", "XRPUSDT");
    private static final int FRAMES_PER_KEY = 10_000;

    private Feeds() {}

    public static void main(String[] args) throws InterruptedException {
        int[] inOrder = new int[FEEDS.size() * SYMBOLS.size()]; // by key id
        int[] handledBy = new int[inOrder.length];
        WorkerPool pool = WorkerPool.builder()
                .workers(3)
                .broadcastFeeds(1, "markPrice")
                .handlerFactory(worker -> frame -> {
                    int id = frame.key().id();
                    handledBy[id] = worker.index();
                    if (frame.getInt(0) == inOrder[id]) {
                        inOrder[id]++;
                    }
                })
                .start();
        try (pool) {
            List<Thread> threads = new ArrayList<>();
            for (String feed : FEEDS) {
                Thread thread = new Thread(() -> read(pool, feed), feed + "-reader");
                thread.start();
                threads.add(thread);
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
        for (String feed : FEEDS) {
            for (String symbol : SYMBOLS) {
                int id = pool.key(feed, symbol).id();
                System.out.printf(
                        Locale.ROOT,
                        "%-9s %s: %d frames in order on worker %d%n",
                        feed,
                        symbol,
                        inOrder[id],
                        handledBy[id]);
            }
        }
    }

    /** Stands in for a connection to one feed. A submit copies, so one buffer serves every message. */
    private static void read(WorkerPool pool, String feed) {
        ByteBuffer message = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int number = 0; number < FRAMES_PER_KEY; number++) {
            for (String symbol : SYMBOLS) {
                pool.submit(pool.key(feed, symbol), message.putInt(0, number));
            }
        }
    }
}
