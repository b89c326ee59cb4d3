package io.awp.examples.gateway;

import io.awp.examples.demo.Recording;
import io.awp.examples.demo.Text;
import java.io.File;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Runs a {@link Gateway} on a generated feed, or on a capture of Binance's futures streams. */
public final class GatewayExample {
    private static final int BAD_INPUT = 2;
    private static final long DRAW_NANOS = 2_000_000;

    private GatewayExample() {}

    /** Takes a capture's path, or nothing. Exits with 2 for a bad argument or file. */
    public static void main(String[] args) {
        System.exit(run(args, System.out::println, System.err::println));
    }

    static int run(String[] args, Consumer<String> out, Consumer<String> err) {
        if (args.length > 1 || (args.length == 1 && args[0].startsWith("-"))) {
            err.accept(
                    "demo: usage: scripts/demo gateway [FILE], where FILE is a capture of Binance's futures streams");
            return BAD_INPUT;
        }
        Consumer<String> log = line -> out.accept(Text.escape(line));
        Map<String, String> screen = new ConcurrentSkipListMap<>();
        AtomicLong drawn = new AtomicLong();
        Gateway gateway = new Gateway(log, (symbol, quote) -> {
            LockSupport.parkNanos(DRAW_NANOS);
            screen.put(symbol, quote);
            drawn.incrementAndGet();
        });
        try (gateway) {
            if (args.length == 0) {
                new GeneratedFeed(gateway).play();
            } else {
                replay(new File(args[0]), gateway);
            }
            gateway.finish();
        } catch (IllegalArgumentException e) {
            err.accept(Text.escape("demo: " + e.getMessage()));
            return BAD_INPUT;
        }
        screen.forEach((symbol, quote) -> log.accept("screen: " + symbol + " " + quote));
        log.accept(gateway.messages() + " messages; the screen drew " + drawn.get() + " quotes and skipped "
                + gateway.skippedQuotes());
        return 0;
    }

    private static void replay(File file, Gateway gateway) {
        AtomicLong count = new AtomicLong();
        Recording.read(file, Integer.MAX_VALUE, (buffer, receivedNanos) -> {
            long number = count.incrementAndGet();
            byte[] json = new byte[buffer.remaining()];
            buffer.get(json);
            try {
                gateway.onMessage(json, receivedNanos);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(file + ", message " + number + ": " + e.getMessage(), e);
            }
        });
        if (gateway.messages() == 0) {
            throw new IllegalArgumentException(
                    file + ": no message is a Binance depthUpdate, aggTrade, trade or bookTicker");
        }
    }
}
