package io.awp.bench.report;

import java.io.Serializable;

/**
 * One result of a row that has no contenders. Its name gives the unit.
 *
 * @param detail whether the compact table leaves it out
 */
public record Figure(String name, Spread value, int decimals, boolean detail) implements Serializable {

    public Figure asDetail() {
        return new Figure(name, value, decimals, true);
    }

    public static Figure of(String name, Spread value, int decimals) {
        return new Figure(name, value, decimals, false);
    }

    public static Figure of(String name, double value, int decimals) {
        return new Figure(name, new Spread(value, value, value), decimals, false);
    }

    public static Figure of(String name, long count) {
        return of(name, (double) count, 0);
    }
}
