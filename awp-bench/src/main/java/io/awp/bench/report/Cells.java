package io.awp.bench.report;

import java.math.BigDecimal;
import java.util.Locale;

/** How the tables write numbers. */
final class Cells {
    private Cells() {}

    static String number(double value, int decimals) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    static String millions(Standing standing) {
        return number(standing.rate().median() / 1e6, 1);
    }

    static String micros(double nanos) {
        return number(nanos / 1e3, nanos < 10_000 ? 2 : 0);
    }

    static String percent(double share) {
        return number(100 * share, 1) + "%";
    }

    static String percentile(double percentile) {
        return percentile == 100
                ? "Max"
                : "p" + BigDecimal.valueOf(percentile).stripTrailingZeros().toPlainString();
    }

    static String ratio(Spread spread) {
        return number(spread.median(), 2) + "x" + quartiles(spread, 2);
    }

    static String figure(Figure figure) {
        Spread value = figure.value();
        return number(value.median(), figure.decimals())
                + (value.low() == value.high() ? "" : quartiles(value, figure.decimals()));
    }

    private static String quartiles(Spread spread, int decimals) {
        return " (" + number(spread.low(), decimals) + " to " + number(spread.high(), decimals) + ")";
    }
}
