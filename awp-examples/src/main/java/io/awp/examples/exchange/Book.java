package io.awp.examples.exchange;

import exchange.core2.collections.objpool.ObjectsPool;
import exchange.core2.core.common.CoreSymbolSpecification;
import exchange.core2.core.common.IOrder;
import exchange.core2.core.common.MatcherTradeEvent;
import exchange.core2.core.common.OrderAction;
import exchange.core2.core.common.OrderType;
import exchange.core2.core.common.SymbolType;
import exchange.core2.core.common.cmd.OrderCommand;
import exchange.core2.core.common.config.LoggingConfiguration;
import exchange.core2.core.orderbook.IOrderBook;
import exchange.core2.core.orderbook.OrderBookDirectImpl;
import exchange.core2.core.orderbook.OrderBookEventsHelper;
import io.awp.examples.exchange.Messages.Order;
import io.awp.examples.exchange.Messages.Side;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of exchange-core's order books, in this example's terms. */
final class Book {
    private final OrderCommand command = new OrderCommand();
    private final IOrderBook book;
    private final int symbol;

    Book(int symbol) {
        this.symbol = symbol;
        this.book = new OrderBookDirectImpl(
                CoreSymbolSpecification.builder()
                        .symbolId(symbol)
                        .type(SymbolType.CURRENCY_EXCHANGE_PAIR)
                        .build(),
                ObjectsPool.createDefaultTestPool(),
                OrderBookEventsHelper.NON_POOLED_EVENTS_HELPER,
                LoggingConfiguration.DEFAULT);
    }

    /** Returns the first in a chain of the order's trades and its expiry, or null if all of it rests. */
    @Nullable
    MatcherTradeEvent place(Order order) {
        command.symbol = symbol;
        command.orderId = order.id();
        command.uid = order.account();
        command.action = order.side() == Side.BUY ? OrderAction.BID : OrderAction.ASK;
        command.orderType = order.rests() ? OrderType.GTC : OrderType.IOC;
        command.price = order.price();
        command.size = order.lots();
        command.matcherEvent = null;
        book.newOrder(command);
        return command.matcherEvent;
    }

    /** Returns what is left of the orders in the book, each side's in the order in which they would trade. */
    List<Order> resting() {
        return Stream.<IOrder>concat(book.bidOrdersStream(true), book.askOrdersStream(true))
                .map(order -> new Order(
                        order.getOrderId(),
                        (int) order.getUid(),
                        symbol,
                        order.getAction() == OrderAction.BID ? Side.BUY : Side.SELL,
                        (int) order.getPrice(),
                        (int) (order.getSize() - order.getFilled()),
                        true))
                .toList();
    }

    void save(DataOutput out) throws IOException {
        List<Order> orders = resting();
        out.writeInt(orders.size());
        for (Order order : orders) {
            out.writeLong(order.id());
            out.writeInt(order.account());
            out.writeBoolean(order.side() == Side.BUY);
            out.writeInt(order.price());
            out.writeInt(order.lots());
        }
    }

    /** The orders do not cross, so placing them again gives the same book. */
    void restore(DataInput in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            long id = in.readLong();
            int account = in.readInt();
            Side side = in.readBoolean() ? Side.BUY : Side.SELL;
            place(new Order(id, account, symbol, side, in.readInt(), in.readInt(), true));
        }
    }
}
