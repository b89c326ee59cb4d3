package io.awp.examples.gateway;

import io.awp.examples.demo.CaptureReader;
import io.awp.examples.demo.Text;
import io.awp.journal.JournalException;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Runs a {@link Gateway} on a generated feed, or on a capture of Binance's futures streams, or replays its recording. */
public final class GatewayExample {
    private static final int BAD_INPUT = 2;
    private static final long DRAW_NANOS = 2_000_000;
    private static final String USAGE = "usage: scripts/demo gateway [FILE] [--record DIR], where FILE is a capture of"
            + " Binance's futures streams; gateway --live [--record DIR]; or gateway --replay DIR";

    @Parameters(arity = "0..1")
    private @Nullable File capture;

    @Option(names = "--live")
    private boolean live;

    @Option(names = "--record")
    private @Nullable Path recordTo;

    @Option(names = "--replay")
    private @Nullable Path replayFrom;

    private GatewayExample() {}

    /** Exits with 2 for a bad argument, file or directory. */
    public static void main(String[] args) {
        System.exit(run(args, System.out::println, System.err::println));
    }

    static int run(String[] args, Consumer<String> out, Consumer<String> err) {
        try {
            GatewayExample example = new GatewayExample();
            new CommandLine(example).setExpandAtFiles(false).parseArgs(args);
            example.execute(line -> out.accept(Text.escape(line)));
            return 0;
        } catch (ParameterException e) {
            err.accept("demo: " + USAGE);
        } catch (IllegalArgumentException | IllegalStateException | JournalException e) {
            err.accept(Text.escape("demo: " + e.getMessage()));
        }
        return BAD_INPUT;
    }

    private void execute(Consumer<String> log) {
        if (replayFrom == null && !(live && capture != null)) {
            play(log);
        } else if (replayFrom != null && !live && capture == null && recordTo == null) {
            Gateway.replay(replayFrom, log);
        } else {
            throw new IllegalArgumentException(USAGE);
        }
    }

    private void play(Consumer<String> log) {
        // A mistyped name must not leave an empty run in the directory, which the next try could then not use.
        if (recordTo != null && capture != null && !capture.canRead()) {
            throw new IllegalArgumentException(capture + ": it is missing, or cannot be read");
        }
        Map<String, String> screen = new ConcurrentSkipListMap<>();
        AtomicLong drawn = new AtomicLong();
        BiConsumer<String, String> draw = (symbol, quote) -> {
            LockSupport.parkNanos(DRAW_NANOS);
            screen.put(symbol, quote);
            drawn.incrementAndGet();
        };
        Gateway gateway = new Gateway(log, draw, live, recordTo);
        try (gateway) {
            if (capture == null) {
                new GeneratedFeed(gateway).play();
            } else {
                send(capture, gateway);
            }
            gateway.finish();
        }
        screen.forEach((symbol, quote) -> log.accept("screen: " + symbol + " " + quote));
        log.accept(gateway.messages() + " messages; the screen drew " + drawn.get() + " quotes and skipped "
                + gateway.skippedQuotes());
    }

    private static void send(File file, Gateway gateway) {
        AtomicLong count = new AtomicLong();
        CaptureReader.read(file, Integer.MAX_VALUE, (buffer, receivedNanos) -> {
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
