package io.awp.examples.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** The kinds of Binance futures message that the gateway reads, and how each is numbered within a symbol. */
enum Channel {
    DEPTH("depthUpdate", "u"),
    AGG_TRADE("aggTrade", "a"),
    TRADE("trade", "t"),
    TICKER("bookTicker", "u");

    private static final Channel[] ALL = values();

    final String event;
    private final String idField;

    Channel(String event, String idField) {
        this.event = event;
        this.idField = idField;
    }

    static @Nullable Channel named(String event) {
        for (Channel channel : ALL) {
            if (channel.event.equals(event)) {
                return channel;
            }
        }
        return null;
    }

    static Channel ofFlags(int flags) {
        return ALL[flags];
    }

    @SuppressWarnings("EnumOrdinal") // Recordings hold these numbers, so a new channel goes last.
    int flags() {
        return ordinal();
    }

    long id(JsonNode data) {
        return Binance.id(data, idField);
    }

    /** Returns whether a message may come straight after the one with the previous id. */
    boolean follows(long previous, JsonNode data) {
        return switch (this) {
            case DEPTH -> Binance.id(data, "pu") == previous;
            case AGG_TRADE, TRADE -> id(data) == previous + 1;
            case TICKER -> id(data) > previous;
        };
    }
}
