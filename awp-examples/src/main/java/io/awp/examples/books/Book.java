package io.awp.examples.books;

import io.awp.examples.books.sbe.Side;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One symbol's price levels and trades. Only the symbol's worker touches it, so it has no lock. */
final class Book {
    private final NavigableMap<Long, Long> bids = new TreeMap<>(Comparator.reverseOrder());
    private final NavigableMap<Long, Long> asks = new TreeMap<>();
    private long lastPrice;
    private long volume;

    void setLevel(Side side, long price, long quantity) {
        Map<Long, Long> levels = side == Side.BID ? bids : asks;
        if (quantity == 0) {
            levels.remove(price);
        } else {
            levels.put(price, quantity);
        }
    }

    void trade(long price, long quantity) {
        lastPrice = price;
        volume += quantity;
    }

    String top() {
        return "bid " + best(bids) + ", ask " + best(asks) + ", last " + lastPrice + ", volume " + volume;
    }

    private static String best(NavigableMap<Long, Long> levels) {
        Map.Entry<Long, Long> level = levels.firstEntry();
        return level == null ? "none" : level.getValue() + " at " + level.getKey();
    }
}
