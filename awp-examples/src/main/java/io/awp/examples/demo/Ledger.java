package io.awp.examples.demo;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** One thread's record of the frames that it sent or received, by key. */
final class Ledger {
    private final Map<Labels, Tally> tallies = new LinkedHashMap<>();

    /** Returns a key's tally, starting one if it is new. */
    Tally of(Labels labels) {
        return tallies.computeIfAbsent(labels, unused -> new Tally());
    }

    Map<Labels, Tally> tallies() {
        return Collections.unmodifiableMap(tallies);
    }

    long frames() {
        return tallies.values().stream().mapToLong(Tally::frames).sum();
    }

    long bytes() {
        return tallies.values().stream().mapToLong(Tally::bytes).sum();
    }

    int largest() {
        return tallies.values().stream().mapToInt(Tally::largest).max().orElse(0);
    }
}
