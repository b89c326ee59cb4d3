package io.awp.examples.demo;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A made-up venue, the same on every run. Like a real one it is skewed: the n-th symbol has 1/n^1.5 of the first's
 * traffic, book updates outnumber trades, and most of them are small. Each payload starts with its own number, so no
 * two are equal.
 */
final class GeneratedSource implements Source {
    private static final List<String> COINS = List.of(
            "BTC", "ETH", "SOL", "XRP", "BNB", "DOGE", "ADA", "LINK", "AVAX", "LTC", "DOT", "TRX", "BCH", "UNI", "NEAR",
            "ATOM", "ETC", "FIL", "XLM", "AAVE");
    private static final double TRADE_SHARE = 0.24;
    private static final double MARK_PRICE_SHARE = 0.01;
    /** Keeps the largest update within the smallest ring's payload limit. */
    private static final int MAX_LEVELS = 60;

    private final long frames;
    private final AtomicLong generated = new AtomicLong();
    private final SplittableRandom random = new SplittableRandom(1);
    private final ByteBuffer payload = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
    private final Labels[] trades = labels("trades");
    private final Labels[] books = labels("book");
    private final Labels[] markPrices = labels("markPrice");
    private final long[] prices = new long[COINS.size()];

    /** Each symbol's index, repeated in proportion to its traffic. */
    private final int[] lottery = IntStream.range(0, COINS.size())
            .flatMap(symbol -> IntStream.generate(() -> symbol).limit((long) (1000 / Math.pow(symbol + 1, 1.5))))
            .toArray();

    GeneratedSource(long frames) {
        this.frames = frames;
        Arrays.setAll(prices, symbol -> 60_000_000L / (symbol + 1));
    }

    private static Labels[] labels(String feed) {
        return COINS.stream().map(coin -> new Labels(feed, coin + "USDT")).toArray(Labels[]::new);
    }

    @Override
    public @Nullable Message next() {
        long number = generated.getPlain();
        if (number == frames) {
            return null;
        }
        generated.setOpaque(number + 1);
        payload.clear().putLong(number);
        double kind = random.nextDouble();
        Labels labels =
                kind < MARK_PRICE_SHARE ? markPrice() : kind < MARK_PRICE_SHARE + TRADE_SHARE ? trade() : book();
        return new Message(labels, payload.flip(), Message.NO_TIME);
    }

    /** Mark prices come on a timer, so quiet symbols get as many as busy ones. */
    private Labels markPrice() {
        int symbol = random.nextInt(COINS.size());
        payload.putLong(prices[symbol]).putDouble(random.nextDouble(-1e-4, 1e-4));
        return markPrices[symbol];
    }

    private Labels trade() {
        int symbol = lottery[random.nextInt(lottery.length)];
        prices[symbol] += random.nextInt(-2, 3);
        payload.putLong(prices[symbol]).putLong(quantity()).put((byte) random.nextInt(2));
        return trades[symbol];
    }

    private Labels book() {
        int symbol = lottery[random.nextInt(lottery.length)];
        int levels = (int) Math.min(MAX_LEVELS, 1 / (1 - random.nextDouble()));
        payload.putInt(levels);
        for (int level = 0; level < levels; level++) {
            payload.putLong(prices[symbol] + random.nextInt(-50, 51)).putLong(quantity());
        }
        return books[symbol];
    }

    private long quantity() {
        return random.nextInt(1, 10_000);
    }

    @Override
    public String name() {
        return "generated trades, book updates and mark prices of " + COINS.size() + " symbols";
    }

    @Override
    public String position() {
        return "generated frame " + generated.getPlain();
    }

    @Override
    public OptionalDouble fractionRead() {
        return OptionalDouble.of((double) generated.getOpaque() / frames);
    }

    @Override
    public SkippedLines skipped() {
        return new SkippedLines(() -> 0);
    }
}
