package io.awp.examples.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Random;

/** Eight seconds of two symbols in Binance's format. BTCUSDT loses a depth update, and ETHUSDT falls silent. */
final class GeneratedFeed {
    private static final int STEPS_PER_SECOND = 100;

    private final Random random = new Random(1);
    private final Gateway gateway;

    GeneratedFeed(Gateway gateway) {
        this.gateway = gateway;
    }

    void play() {
        for (int step = 0; step < 8 * STEPS_PER_SECOND; step++) {
            send("BTCUSDT", 64_000, step, step == 250);
            if (step < 3 * STEPS_PER_SECOND) {
                send("ETHUSDT", 3_100, step, false);
            }
        }
    }

    private void send(String symbol, int mid, int step, boolean loseDepth) {
        long nanos = step * SymbolHandler.SECOND / STEPS_PER_SECOND;
        int bid = mid - 1 - random.nextInt(10);
        int ask = mid + 1 + random.nextInt(10);
        if (!loseDepth) {
            String depth = String.format(
                    Locale.ROOT, """
            {"e":"depthUpdate","s":"%s","pu":%d,"u":%d,"b":[["%d","%d"]],"a":[["%d","%d"]]}""", symbol, step, step + 1, bid, random.nextInt(9), ask, random.nextInt(9));
            gateway.onMessage(depth.getBytes(UTF_8), nanos);
        }
        String trade =
                String.format(Locale.ROOT, """
            {"e":"trade","s":"%s","t":%d,"p":"%d","q":"%d"}""", symbol, step, random.nextBoolean() ? bid : ask, 1 + random.nextInt(5));
        gateway.onMessage(trade.getBytes(UTF_8), nanos);
    }
}
