package io.awp.examples.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import io.awp.Frame;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One symbol's book, sequence numbers, bar and time-out. Its calls never overlap, so it needs no lock. */
final class SymbolHandler implements KeyHandler {
    static final long SECOND = 1_000_000_000;

    private static final int STALE_SECONDS = 3;
    private static final int BAR_TIMER = 0;
    private static final int STALE_TIMER = 1;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final KeyContext context;
    private final Consumer<String> log;
    private final Consumer<String> screen;
    private final Book book = new Book();
    private final Map<Channel, Long> lastIds = new EnumMap<>(Channel.class);
    private @Nullable Channel barSource;
    private @Nullable Bar bar;
    private boolean stale;

    SymbolHandler(KeyContext context, Consumer<String> log, Consumer<String> screen) {
        this.context = context;
        this.log = log;
        this.screen = screen;
    }

    @Override
    public void onFrame(Frame frame) {
        Channel channel = Channel.ofFlags(frame.flags());
        JsonNode data = Binance.parse(frame.toByteArray());
        boolean wasStale = stale;
        if (wasStale) {
            stale = false;
            log(context.nanoTime(), "live again");
        }
        context.schedule(STALE_TIMER, context.nanoTime() + STALE_SECONDS * SECOND);
        checkSequence(channel, data);
        if (channel == Channel.DEPTH) {
            book.apply(data);
        } else if (channel == Channel.TRADE || channel == Channel.AGG_TRADE) {
            addTrade(channel, Binance.decimal(data.path("p")), Binance.decimal(data.path("q")));
        }
        if (channel == Channel.DEPTH || wasStale) {
            screen.accept(book.top(1));
        }
    }

    @Override
    public void onTimer(int timer, long deadlineNanos) {
        if (timer == BAR_TIMER) {
            closeBar("bar");
        } else {
            stale = true;
            log(deadlineNanos, "stale: no message for " + STALE_SECONDS + " s");
            screen.accept("stale");
        }
    }

    @Override
    public void onRetired() {
        closeBar("unfinished bar");
        log(context.nanoTime(), "book: " + book.top(3));
    }

    private void checkSequence(Channel channel, JsonNode data) {
        long id = channel.id(data);
        Long previous = lastIds.put(channel, id);
        if (previous != null && !channel.follows(previous, data)) {
            log(context.nanoTime(), "gap: " + channel.event + " " + id + " does not follow " + previous);
            if (channel == Channel.DEPTH) {
                // Any level may have changed unseen. A live gateway would fetch a snapshot here.
                book.clear();
            }
        }
    }

    private void addTrade(Channel channel, BigDecimal price, BigDecimal quantity) {
        // Both trade channels report the same trades, so only the first to be seen counts.
        if (barSource != null && barSource != channel) {
            return;
        }
        barSource = channel;
        long start = context.nanoTime() / SECOND * SECOND;
        // On a real clock, a trade of the next second may be handled before the bar's timer.
        if (bar != null && bar.startNanos() != start) {
            closeBar("bar");
        }
        if (bar == null) {
            bar = Bar.of(start, price, quantity);
            context.schedule(BAR_TIMER, start + SECOND);
        } else {
            bar = bar.plus(price, quantity);
        }
    }

    private void closeBar(String title) {
        if (bar != null) {
            log(bar.startNanos(), title + ": " + bar.describe());
            bar = null;
        }
    }

    private void log(long nanos, String text) {
        log.accept(TIME.format(Instant.EPOCH.plusNanos(nanos)) + " "
                + context.key().symbol() + " " + text);
    }
}
