package io.awp.examples.demo;

import java.util.Locale;

/** Spells numbers for people, in ASCII and alike in every locale. */
final class Units {
    private Units() {}

    static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    static String percent(double fraction) {
        return oneDecimal(100 * fraction) + "%";
    }

    /** Spells a power of two from 1,024. */
    static String size(int bytes) {
        return bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
    }

    static String time(long nanos) {
        if (nanos < 1_000) {
            return nanos + " ns";
        }
        if (nanos < 1_000_000) {
            return oneDecimal(nanos / 1e3) + " us";
        }
        return nanos < 1_000_000_000 ? oneDecimal(nanos / 1e6) + " ms" : oneDecimal(nanos / 1e9) + " s";
    }

    static String oneDecimal(double value) {
        return String.format(Locale.ROOT, "%,.1f", value);
    }
}
