package io.awp.examples.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.awp.Key;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.journal.Journal;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Two pools. The first keeps each symbol's state. Unless it is live it has no thread, so that a capture's timers fire
 * between the same messages every time. The second feeds the screen from a thread of its own, and skips what the screen
 * is too slow for.
 */
final class Gateway implements AutoCloseable {
    /** The start of 2200, which leaves room in a {@code long} for any deadline. */
    private static final long LATEST_NANOS = 7_258_118_400L * SymbolHandler.SECOND;

    private static final String NAME = "symbols";

    private final long startNanos = System.nanoTime();
    private final WorkerPool screenPool;
    private final WorkerPool symbols;
    private long now;
    private long messages;

    /** The log gets a line for each bar, gap, time-out and final book. The screen gets a symbol and its newest quote. */
    Gateway(Consumer<String> log, BiConsumer<String, String> screen) {
        this(log, screen, false, null);
    }

    /**
     * A live gateway has two worker threads and the real clock. With a directory, the symbols' pool records to it.
     *
     * @throws IllegalStateException if it cannot record there
     */
    Gateway(Consumer<String> log, BiConsumer<String, String> screen, boolean live, @Nullable Path recordTo) {
        screenPool = WorkerPool.builder()
                .name("screen")
                .workers(1)
                .conflatedFeeds(256, "quotes")
                .handler(frame -> screen.accept(frame.key().symbol(), new String(frame.toByteArray(), UTF_8)))
                .start();
        WorkerPool.Builder builder = WorkerPool.builder().name(NAME).handlerPerKey(context -> {
            Key quotes = screenPool.key("quotes", context.key().symbol());
            return new SymbolHandler(context, log, quote -> screenPool.submit(quotes, quote.getBytes(UTF_8)));
        });
        if (recordTo != null) {
            builder.recordTo(recordTo);
        }
        long unixOffset = System.currentTimeMillis() * 1_000_000 - System.nanoTime();
        try {
            symbols = live
                    ? builder.workers(2)
                            .clock(() -> unixOffset + System.nanoTime())
                            .start()
                    : builder.workers(1).clock(() -> now).startThreadless();
        } catch (IllegalStateException e) {
            screenPool.close();
            throw e;
        }
    }

    /** Makes a recorded gateway's calls again, so that the log gets each symbol's lines again. Nothing is drawn. */
    static void replay(Path directory, Consumer<String> log) {
        try (Journal journal = Journal.open(directory)) {
            if (!journal.poolName().equals(NAME)) {
                throw new IllegalArgumentException(
                        directory + ": it is a recording of the pool '" + journal.poolName() + "', not of the gateway");
            }
            journal.replay(WorkerPool.builder().handlerPerKey(context -> new SymbolHandler(context, log, quote -> {})));
        }
    }

    /**
     * Handles a message at its receive time, in Unix nanoseconds. Any but Binance's market data is ignored.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    void onMessage(byte[] json, long receivedNanos) {
        JsonNode data = Binance.parse(json);
        Channel channel = Channel.named(data.path("e").asText());
        if (channel == null || !data.path("s").isTextual()) {
            return;
        }
        advanceTo(receivedNanos);
        // All of a symbol's channels share one key, and so one handler. The flags tell them apart.
        symbols.submit(symbols.key("binance", data.path("s").asText()), json, 0, json.length, channel.flags());
        drain();
        messages++;
    }

    /**
     * Fires the timers that are due by a time. Otherwise the next frame could be handled ahead of them. A live gateway
     * instead waits until it has run for that long.
     */
    void advanceTo(long nanos) {
        if (nanos < 0 || nanos > LATEST_NANOS) {
            throw new IllegalArgumentException("it needs a receive time from 1970 to 2199");
        }
        // A recorder's clock can step back, but the pool's must not.
        now = Math.max(now, nanos);
        while (!(symbols instanceof ThreadlessPool) && System.nanoTime() - startNanos < now) {
            LockSupport.parkNanos(now - (System.nanoTime() - startNanos));
        }
        drain();
    }

    private void drain() {
        if (symbols instanceof ThreadlessPool threadless) {
            threadless.drain();
        }
    }

    /** Retires the symbols, so that each logs its last bar and its book. */
    void finish() {
        symbols.keys().stream().sorted(Comparator.comparing(Key::symbol)).forEach(symbols::retire);
        drain();
    }

    long messages() {
        return messages;
    }

    /** Returns how many quotes were replaced before the screen could take them. */
    long skippedQuotes() {
        return screenPool.metrics().conflated();
    }

    /** Returns once the screen has each symbol's last quote. */
    @Override
    public void close() {
        try (screenPool) {
            symbols.close();
        }
    }
}
