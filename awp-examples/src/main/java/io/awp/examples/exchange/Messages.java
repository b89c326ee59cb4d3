package io.awp.examples.exchange;

import io.awp.MessageType;

/** What the stages tell each other. Prices are in ticks, and sizes in lots. */
final class Messages {
    static final MessageType<Order> ORDER = MessageType.of(1, Order.class);
    static final MessageType<Fill> FILL = MessageType.of(2, Fill.class);
    static final MessageType<Placed> PLACED = MessageType.of(3, Placed.class);
    static final MessageType<Trade> TRADE = MessageType.of(4, Trade.class);

    private Messages() {}

    enum Side {
        BUY,
        SELL
    }

    /**
     * Goes from a gateway to an account, and from there to a market.
     *
     * @param rests whether the lots that do not trade at once stay in the book
     */
    record Order(long id, int account, int symbol, Side side, int price, int lots, boolean rests) {}

    /** Tells an account of its side of a trade. */
    record Fill(int symbol, Side side, long price, long lots) {}

    /** Follows the fills that an order got at once, and says how many of its lots neither traded nor rest. */
    record Placed(long order, long expiredLots) {}

    /** Goes to the drop copy. A symbol's trades are numbered from 0. */
    record Trade(int symbol, long number, long buyOrder, long sellOrder, long price, long lots) {}
}
