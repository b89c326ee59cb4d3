package io.awp.internal.metrics;

import io.awp.HotKey;
import io.awp.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A {@link HotKey}. */
public record KeyShare(Key key, double share) implements HotKey {
    private static final int REPORTED = 8;

    public static List<HotKey> hottest(Stream<KeyCounts> workers) {
        Map<Key, Long> counts = new HashMap<>();
        double total = workers.mapToLong(own -> own.addTo(counts)).sum();
        return counts.entrySet().stream()
                .sorted(Map.Entry.<Key, Long>comparingByValue().reversed())
                .limit(REPORTED)
                .<HotKey>map(entry -> new KeyShare(entry.getKey(), entry.getValue() / total))
                .toList();
    }

    @Override
    public String toString() {
        return key + " " + Math.round(100 * share) + "%";
    }
}
