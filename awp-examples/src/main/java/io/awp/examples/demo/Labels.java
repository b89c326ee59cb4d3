package io.awp.examples.demo;

/** A key's feed and symbol, as the demo knows them without asking the pool. */
record Labels(String feed, String symbol) {
    /** Returns the labels as they are printed, with control characters escaped. */
    @Override
    public String toString() {
        return Text.escape(feed + "/" + symbol);
    }
}
