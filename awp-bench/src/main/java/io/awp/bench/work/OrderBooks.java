package io.awp.bench.work;

import exchange.core2.collections.objpool.ObjectsPool;
import exchange.core2.core.common.CoreSymbolSpecification;
import exchange.core2.core.common.L2MarketData;
import exchange.core2.core.common.MatcherTradeEvent;
import exchange.core2.core.common.OrderAction;
import exchange.core2.core.common.OrderType;
import exchange.core2.core.common.SymbolType;
import exchange.core2.core.common.cmd.OrderCommand;
import exchange.core2.core.common.config.LoggingConfiguration;
import exchange.core2.core.orderbook.IOrderBook;
import exchange.core2.core.orderbook.OrderBookDirectImpl;
import exchange.core2.core.orderbook.OrderBookEventsHelper;
import java.util.Optional;

/** One worker's share of an exchange: an order book of exchange-core's for each symbol that it has met. */
public final class OrderBooks {
    private final ObjectsPool objects = ObjectsPool.createDefaultTestPool();
    private final OrderCommand command = new OrderCommand();
    private final IOrderBook[] books;
    private final long[] eventHashes;

    /**
     * A book as it stands, and how it got there.
     *
     * @param eventHash a hash of every trade, reduction and rejection so far, in order
     */
    public record State(L2MarketData levels, long eventHash) {}

    public OrderBooks(int symbols) {
        books = new IOrderBook[symbols];
        eventHashes = new long[symbols];
        // A bid may move to any price below this one.
        command.reserveBidPrice = Integer.MAX_VALUE;
    }

    /** Matches one of the packed {@link Orders}. */
    public void apply(long order) {
        int symbol = Orders.symbol(order);
        IOrderBook book = books[symbol];
        if (book == null) {
            book = newBook(symbol);
            books[symbol] = book;
        }
        int kind = Orders.kind(order);
        command.symbol = symbol;
        command.orderId = Orders.id(order);
        command.price = Orders.price(order);
        command.size = Orders.size(order);
        command.action = Orders.isBid(order) ? OrderAction.BID : OrderAction.ASK;
        command.orderType = kind == Orders.TAKE ? OrderType.IOC : OrderType.GTC;
        command.matcherEvent = null;
        switch (kind) {
            case Orders.MOVE -> book.moveOrder(command);
            case Orders.CANCEL -> book.cancelOrder(command);
            default -> book.newOrder(command);
        }
        for (MatcherTradeEvent event = command.matcherEvent; event != null; event = event.nextEvent) {
            eventHashes[symbol] = 31 * eventHashes[symbol] + event.price * event.size + event.matchedOrderId;
        }
    }

    private IOrderBook newBook(int symbol) {
        CoreSymbolSpecification specification = CoreSymbolSpecification.builder()
                .symbolId(symbol)
                .type(SymbolType.CURRENCY_EXCHANGE_PAIR)
                .build();
        return new OrderBookDirectImpl(
                specification, objects, OrderBookEventsHelper.NON_POOLED_EVENTS_HELPER, LoggingConfiguration.DEFAULT);
    }

    /** Empty unless an order for the symbol has come here. */
    public Optional<State> state(int symbol) {
        return Optional.ofNullable(books[symbol])
                .map(book -> new State(book.getL2MarketDataSnapshot(), eventHashes[symbol]));
    }
}
