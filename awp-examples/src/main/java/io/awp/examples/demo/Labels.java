package io.awp.examples.demo;

/** A key's feed and symbol, as the demo knows them without asking the pool. */
record Labels(String feed, String symbol) {
    @Override
    public String toString() {
        return feed + "/" + symbol;
    }
}
