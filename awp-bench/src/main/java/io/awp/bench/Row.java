package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.work.Workload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One comparison. Its first entry is the one that the others are held against. */
record Row(String id, String title, Workload work, List<Entry> entries) {

    /**
     * A contender.
     *
     * @param choices the set-ups to find the best of
     * @param target the ratio that the first entry should reach in rate, or stay within in median latency
     */
    record Entry(String name, List<Setup> choices, @Nullable Double target) {
        static Entry of(String name, Setup setup) {
            return of(name, List.of(setup));
        }

        static Entry of(String name, List<Setup> choices) {
            return new Entry(name, choices, null);
        }

        Entry target(double ratio) {
            return new Entry(name, choices, ratio);
        }
    }
}
