package io.awp.examples.gateway;

import java.math.BigDecimal;

/** The trades that were received in one second. */
record Bar(long startNanos, BigDecimal open, BigDecimal high, BigDecimal low, BigDecimal close, BigDecimal volume) {

    static Bar of(long startNanos, BigDecimal price, BigDecimal quantity) {
        return new Bar(startNanos, price, price, price, price, quantity);
    }

    Bar plus(BigDecimal price, BigDecimal quantity) {
        return new Bar(startNanos, open, high.max(price), low.min(price), price, volume.add(quantity));
    }

    String describe() {
        return "open " + open.toPlainString() + ", high " + high.toPlainString() + ", low " + low.toPlainString()
                + ", close " + close.toPlainString() + ", volume " + volume.toPlainString();
    }
}
