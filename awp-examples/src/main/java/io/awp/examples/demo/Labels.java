package io.awp.examples.demo;

import java.text.Normalizer;
import java.util.Locale;

/** A key's feed and symbol, as the demo knows them without asking the pool. */
record Labels(String feed, String symbol) {
    /** Returns the labels without what a reader may overlook: letter case, padding and Unicode form. */
    Labels folded() {
        return new Labels(fold(feed), fold(symbol));
    }

    private static String fold(String label) {
        return Normalizer.normalize(label, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
    }

    /** Returns the labels as they are printed, with control characters escaped. */
    @Override
    public String toString() {
        return Text.escape(feed + "/" + symbol);
    }
}
