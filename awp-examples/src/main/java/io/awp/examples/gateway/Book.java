package io.awp.examples.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The quantity at each price that a depth update has named. It starts empty, as a capture has no snapshot. */
final class Book {
    private final NavigableMap<BigDecimal, BigDecimal> bids = new TreeMap<>(Comparator.reverseOrder());
    private final NavigableMap<BigDecimal, BigDecimal> asks = new TreeMap<>();

    void apply(JsonNode update) {
        apply(bids, update.path("b"));
        apply(asks, update.path("a"));
    }

    private static void apply(NavigableMap<BigDecimal, BigDecimal> side, JsonNode levels) {
        for (JsonNode level : levels) {
            BigDecimal price = Binance.decimal(level.path(0));
            BigDecimal quantity = Binance.decimal(level.path(1));
            if (quantity.signum() == 0) {
                side.remove(price);
            } else {
                side.put(price, quantity);
            }
        }
    }

    void clear() {
        bids.clear();
        asks.clear();
    }

    /** Describes the best levels of each side. */
    String top(int levels) {
        return "bid " + top(bids, levels) + "; ask " + top(asks, levels);
    }

    private static String top(NavigableMap<BigDecimal, BigDecimal> side, int levels) {
        if (side.isEmpty()) {
            return "none";
        }
        return side.entrySet().stream()
                .limit(levels)
                .map(level -> level.getValue().toPlainString() + " at "
                        + level.getKey().toPlainString())
                .collect(Collectors.joining(", "));
    }
}
