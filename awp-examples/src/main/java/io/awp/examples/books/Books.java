package io.awp.examples.books;

import io.awp.Key;
import io.awp.Producer;
import io.awp.Router;
import io.awp.WorkerPool;
import io.awp.examples.books.sbe.Side;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Keeps an order book for each symbol, and reads it from another thread without a lock. */
public final class Books {
    private static final int LEVELS = 100;

    private Books() {}

    public static void main(String[] args) {
        Book btc = new Book();
        Book eth = new Book();
        Map<String, Book> books = Map.of("BTCUSDT", btc, "ETHUSDT", eth);
        try (WorkerPool pool = WorkerPool.builder()
                        .workers(2)
                        .router(Router.bySymbol()) // A symbol's trades and depth meet on one thread.
                        .handlerFactory(worker -> new BookHandler(books))
                        .start();
                Producer producer = pool.newProducer()) {
            FeedWriter feed = new FeedWriter(producer);
            play(pool, feed, "BTCUSDT", btc, 64_000);
            play(pool, feed, "ETHUSDT", eth, 3_100);
        }
    }

    /** Fills a book around a price, and then has a buyer take its three best asks. */
    private static void play(WorkerPool pool, FeedWriter feed, String symbol, Book book, long mid) {
        Key depth = pool.key("depth", symbol);
        Key trades = pool.key("trades", symbol);
        for (long level = 1; level <= LEVELS; level++) {
            feed.depth(depth, Side.BID, mid - level, 20 * level);
            feed.depth(depth, Side.ASK, mid + level, 10 * level);
        }
        // A task runs in order with the frames: it sees all that came before it, and nothing later.
        CompletableFuture<String> before = CompletableFuture.supplyAsync(book::top, pool.executor(depth));
        for (long level = 1; level <= 3; level++) {
            feed.trade(trades, mid + level, 10 * level);
            feed.depth(depth, Side.ASK, mid + level, 0);
        }
        CompletableFuture<String> after = CompletableFuture.supplyAsync(book::top, pool.executor(depth));
        System.out.println(symbol + " before: " + before.join());
        System.out.println(symbol + " after:  " + after.join());
    }
}
