package io.awp.bench.report;

import java.io.Serializable;

/** One result of a row that has no contenders. Its name gives the unit. */
public record Figure(String name, Spread value, int decimals) implements Serializable {

    public static Figure of(String name, Spread value, int decimals) {
        return new Figure(name, value, decimals);
    }

    public static Figure of(String name, double value, int decimals) {
        return new Figure(name, new Spread(value, value, value), decimals);
    }

    public static Figure of(String name, long count) {
        return of(name, (double) count, 0);
    }
}
