package io.awp.examples.exchange;

import static io.awp.examples.exchange.Messages.FILL;
import static io.awp.examples.exchange.Messages.ORDER;
import static io.awp.examples.exchange.Messages.PLACED;
import static io.awp.examples.exchange.Messages.TRADE;

import exchange.core2.core.common.MatcherEventType;
import exchange.core2.core.common.MatcherTradeEvent;
import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyHandler;
import io.awp.Stateful;
import io.awp.WorkerContext;
import io.awp.examples.exchange.Messages.Fill;
import io.awp.examples.exchange.Messages.Order;
import io.awp.examples.exchange.Messages.Placed;
import io.awp.examples.exchange.Messages.Side;
import io.awp.examples.exchange.Messages.Trade;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** The second stage: it matches one symbol's orders, and sends each trade to both accounts and to the drop copy. */
final class Market implements KeyHandler, Stateful {
    private final WorkerContext worker;
    private final int symbol;

    final Book book;
    long trades;

    Market(WorkerContext worker, int symbol) {
        this.worker = worker;
        this.symbol = symbol;
        this.book = new Book(symbol);
    }

    @Override
    public void onFrame(Frame frame) {
        Order order = frame.as(ORDER);
        long expiredLots = 0;
        for (MatcherTradeEvent event = book.place(order); event != null; event = event.nextEvent) {
            if (event.eventType == MatcherEventType.TRADE) {
                report(order, event);
            } else {
                expiredLots += event.size;
            }
        }
        worker.emit(account(order.account()), PLACED, new Placed(order.id(), expiredLots));
    }

    private void report(Order order, MatcherTradeEvent match) {
        boolean buys = order.side() == Side.BUY;
        int other = (int) match.matchedOrderUid;
        worker.emit(account(buys ? order.account() : other), FILL, new Fill(symbol, Side.BUY, match.price, match.size));
        worker.emit(
                account(buys ? other : order.account()), FILL, new Fill(symbol, Side.SELL, match.price, match.size));

        long buyOrder = buys ? order.id() : match.matchedOrderId;
        long sellOrder = buys ? match.matchedOrderId : order.id();
        Trade trade = new Trade(symbol, trades++, buyOrder, sellOrder, match.price, match.size);
        worker.emit(Stages.dropCopy(worker.pool()), TRADE, trade);
    }

    private Key account(int account) {
        return Stages.account(worker.pool(), account);
    }

    @Override
    public void save(DataOutput out) throws IOException {
        out.writeLong(trades);
        book.save(out);
    }

    @Override
    public void restore(DataInput in) throws IOException {
        trades = in.readLong();
        book.restore(in);
    }
}
