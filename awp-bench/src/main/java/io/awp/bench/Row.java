package io.awp.bench;

import io.awp.bench.contenders.Setup;
import io.awp.bench.report.Figure;
import io.awp.bench.report.Standing.Role;
import io.awp.bench.work.Workload;
import java.io.IOException;
import java.util.List;

/** One line of the results, which {@code --only} picks by its id. */
sealed interface Row {
    String id();

    /**
     * Contenders that take turns at one workload. The first is the one that the others are held against.
     *
     * @param percentile the latency that ratios are of, in an open loop
     * @param stretch how many times longer than usual its turns are
     */
    record Comparison(String id, String title, Workload work, double percentile, int stretch, List<Entry> entries)
            implements Row {}

    /** Figures that are not taken in turns. */
    record Measurement(String id, String title, Method method) implements Row {}

    /** A row that cannot run here. */
    record Skipped(String id, String reason) implements Row {}

    /** Takes a measurement's figures. */
    interface Method {
        List<Figure> measure(Plan plan) throws IOException;
    }

    /**
     * A contender.
     *
     * @param choices the set-ups to find the best of
     */
    record Entry(String name, Role role, List<Setup> choices) {
        static Entry of(String name, Setup... choices) {
            return new Entry(name, Role.OTHER, List.of(choices));
        }

        static Entry peer(String name, List<Setup> choices) {
            return new Entry(name, Role.SHIPPED_PEER, choices);
        }
    }
}
