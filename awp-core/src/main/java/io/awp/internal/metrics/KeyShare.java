package io.awp.internal.metrics;

import io.awp.HotKey;
import io.awp.Key;
import io.awp.internal.worker.Crew;
import io.awp.internal.worker.Seat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A {@link HotKey}. */
public record KeyShare(Key key, double share) implements HotKey {
    private static final int REPORTED = 8;

    static List<HotKey> hottest(Crew crew) {
        Map<Key, Integer> counts = new HashMap<>();
        double total = crew.seats().stream()
                .map(Seat::samples)
                .filter(Objects::nonNull)
                .mapToInt(samples -> samples.keys().addTo(counts))
                .sum();
        return counts.entrySet().stream()
                .sorted(Map.Entry.<Key, Integer>comparingByValue().reversed())
                .limit(REPORTED)
                .<HotKey>map(entry -> new KeyShare(entry.getKey(), entry.getValue() / total))
                .toList();
    }

    @Override
    public String toString() {
        return key + " " + Math.round(100 * share) + "%";
    }
}
