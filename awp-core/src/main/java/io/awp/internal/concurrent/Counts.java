package io.awp.internal.concurrent;

import java.util.List;
import org.agrona.collections.Long2LongHashMap;

/** A count for each of some numbers, such as shards. It takes memory only for those that are not zero. One thread uses it. */
public final class Counts {
    private final Long2LongHashMap counts = new Long2LongHashMap(0);

    public long get(long number) {
        return counts.get(number);
    }

    public void add(long number, long change) {
        long sum = counts.get(number) + change;
        if (sum == 0) {
            counts.remove(number);
        } else {
            counts.put(number, sum);
        }
    }

    public void addAll(Counts other) {
        other.counts.forEachLong(this::add);
    }

    /** Those whose count is not zero. */
    public List<Long> numbers() {
        return List.copyOf(counts.keySet());
    }
}
