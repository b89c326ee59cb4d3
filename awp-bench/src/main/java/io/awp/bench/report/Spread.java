package io.awp.bench.report;

import java.io.Serializable;
import java.util.stream.DoubleStream;

/** The median of some measurements, and the quartiles around it. */
public record Spread(double low, double median, double high) implements Serializable {

    public static Spread of(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return new Spread(quantile(sorted, 0.25), quantile(sorted, 0.5), quantile(sorted, 0.75));
    }

    private static double quantile(double[] sorted, double fraction) {
        double rank = fraction * (sorted.length - 1);
        double below = sorted[(int) rank];
        return below + (rank - Math.floor(rank)) * (sorted[(int) Math.ceil(rank)] - below);
    }
}
